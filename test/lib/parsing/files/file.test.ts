import { expect, test } from "@jest/globals";
import { decodeFileText } from "../../../../lib/parsing/files/file.ts";

test.each([
  ["UTF-8", "e282ac35", "€5"],
  ["UTF-8 with a byte order mark", "efbbbfe282ac35", "€5"],
  ["UTF-8 with a byte order mark and an invalid byte", "efbbbfe282acff", "€\ufffd"],
  ["UTF-16LE", "fffeac203500", "€5"],
  ["UTF-16BE", "feff20ac0035", "€5"],
  ["Windows-1252", "803592e9", "€5’é"],
  ["an empty file", "", ""],
])("decodeFileText decodes %s", (_, hex, expected) => {
  expect(decodeFileText({ name: "table.csv", bytes: Uint8Array.fromHex(hex) })).toBe(expected);
});
