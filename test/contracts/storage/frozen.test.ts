import { readdirSync } from "node:fs";
import { expect, test } from "@jest/globals";
import * as z from "zod";
import { computeDigest } from "../../../contracts/digest.ts";

/** Each released format's schemas, as JSON Schema. Add a line at a release, and never edit one. */
const RELEASED_DIGESTS = {
  "format-1": "d135024d75d2bf457c20f7fb25788d73c7031a5d4e9a440c29f9f2d026b9d96b",
};

test.each(Object.entries(RELEASED_DIGESTS))("%s is unchanged", async (directory, expected) => {
  const jsonSchemas = {};
  for (const file of readdirSync(`contracts/storage/${directory}`)) {
    const schemas = await import(`../../../contracts/storage/${directory}/${file}`);
    for (const [name, schema] of Object.entries<z.ZodType>(schemas))
      jsonSchemas[name] = z.toJSONSchema(schema);
  }
  expect(computeDigest(Object.values(jsonSchemas).map(computeDigest).toSorted())).toBe(expected);
});
