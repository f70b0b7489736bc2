import { spawnSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import * as z from "zod";
import { computeDigest } from "../../../contracts/digest.ts";
import { defineStoredType, UnknownFormatError } from "../../../contracts/storage/stored-type.ts";

const LineV1 = z.object({ sku: z.string() });
const LineV2 = LineV1.extend({ periods: z.number() });
const LineV3 = z.object({ item: z.string(), periods: z.number() });

const chain1 = defineStoredType("line", LineV1);
const chain2 = chain1.addFormat(LineV2, { upcast: (line) => ({ ...line, periods: 1 }) });
const chain3 = chain2.addFormat(LineV3, {
  upcast: ({ sku, periods }) => ({ item: sku, periods }),
  downcast: ({ item, periods }) => ({ sku: item, periods }),
});
const [release1, release2, release3] = [chain1, chain2, chain3].map((chain: any) => chain.bindTo());

test("a row is read by its own format, through every later upcaster", () => {
  const row = { key: "k", ...release1.toRow({ sku: "A" }) };
  expect(row).toEqual({ key: "k", sku: "A", format: 1 });
  expect(release2.fromRow(row)).toEqual({ sku: "A", periods: 1 });
  expect(release3.fromRow(row)).toEqual({ item: "A", periods: 1 });
  expect(release3.fromRow(release2.toRow({ sku: "A", periods: 12 }))).toEqual({
    item: "A",
    periods: 12,
  });
  expect(release3.readVerified({ sku: "A" }, 1)).toEqual({ item: "A", periods: 1 });
});

test("a newer format is an error that names the type and both formats", () => {
  const row = release2.toRow({ sku: "A", periods: 12 });
  expect(() => release1.fromRow(row)).toThrow(/stored line has format 2, .* reads is 1\./);
  expect(() => release1.readVerified(row, 2)).toThrow(UnknownFormatError);
});

test.each([undefined, 0, 1.5, "1"])("format %p is an error", (format) => {
  expect(() => release2.fromRow({ sku: "A", format })).toThrow(UnknownFormatError);
});

test("a value that fails its storage schema is neither read nor written", () => {
  expect(() => release2.fromRow({ sku: 5, format: 1 })).toThrow(
    "line does not match format 1: sku",
  );
  expect(() => release2.toRow({ sku: "A" })).toThrow("line does not match format 2: periods");
});

test("an upcaster that omits a field is an error", () => {
  const incomplete = chain1.addFormat(LineV2, { upcast: (line: any) => line }).bindTo<any>();
  expect(() => incomplete.read({ sku: "A" }, 1)).toThrow("line does not match format 2: periods");
});

test("a digest is the same in every later release", () => {
  expect([
    release1.computeStableDigest({ sku: "A" }),
    release2.computeStableDigest({ sku: "A", periods: 1 }),
    release3.computeStableDigest({ item: "A", periods: 1 }),
  ]).toEqual(Array(3).fill(computeDigest({ sku: "A" })));
  const format2Digest = release2.computeStableDigest({ sku: "A", periods: 12 });
  expect(release3.computeStableDigest({ item: "A", periods: 12 })).toBe(format2Digest);
  expect(format2Digest).not.toBe(computeDigest({ sku: "A" }));
});

test("equal bytes that differ in meaning between formats have different digests", () => {
  const Price = z.object({ amount: z.number() });
  const inCents = defineStoredType("price", Price)
    .addFormat(Price, { upcast: ({ amount }) => ({ amount: amount * 100 }) })
    .bindTo();
  expect(inCents.computeStableDigest({ amount: 5 })).not.toBe(computeDigest({ amount: 5 }));
});

test("the type checker rejects a domain type that differs from its storage schema", () => {
  const flags =
    "--ignoreConfig --noEmit --strict --skipLibCheck --allowImportingTsExtensions --module nodenext --types node";
  const args = ["tsc", ...flags.split(" "), "test/contracts/storage/type-errors.ts"];
  expect(spawnSync("npx", args, { encoding: "utf8" })).toMatchObject({ stdout: "", status: 0 });
});
