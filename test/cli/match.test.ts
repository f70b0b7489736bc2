import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";

const directory = mkdtempSync(join(tmpdir(), "match-"));
afterAll(() => rmSync(directory, { recursive: true }));

const requestedItemsFile = join(directory, "wanted.csv");
writeFileSync(
  requestedItemsFile,
  "qty,description,note\n2,27 inch monitors,laptop\n1,monitors,\n1,a plumber,\n",
);

const runMatch = (...options) =>
  spawnSync(
    process.execPath,
    [
      "bin/countersign.ts",
      "match",
      requestedItemsFile,
      "--catalogue",
      "examples/workspace/catalogue.csv",
      ...options,
    ],
    { encoding: "utf8" },
  );

test("--json prints one entry per row, in order", () => {
  expect(JSON.parse(runMatch("--json").stdout)).toMatchObject([
    { text: "27 inch monitors", candidates: [{ sku: "MON-27" }, { sku: "MON-24" }], certain: true },
    { text: "monitors", candidates: [{}, {}], certain: false },
    { text: "a plumber", candidates: [], certain: false },
  ]);
});

test("text output shows the matches for --column and a summary count", () => {
  expect(runMatch("--column", "note").stdout).toBe(
    "laptop\n  certain  LAP-14  14 inch laptop, 32 GB, 1 TB\n\n1 certain, 0 to choose, 0 with no match\n",
  );
});

test("a catalogue with no sku column exits 2 and names the file", () => {
  const { status, stderr } = runMatch("--catalogue", requestedItemsFile);
  expect(status).toBe(2);
  expect(stderr).toMatch(/wanted\.csv.*sku/);
});
