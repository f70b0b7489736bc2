import { expect, test } from "@jest/globals";
import Big from "big.js";
import * as fc from "fast-check";
import { diffDraftLines } from "../../../../functions/http/console/line-diff.ts";
import {
  buildEditorState,
  parseEditorState,
  toRequestLines,
} from "../../../../functions/http/console/line-editor-state.ts";
import { draftOrders } from "../../../../lib/purchasing/order/drafting.ts";
import { loadExampleWorkspace } from "../../../support/workspace.ts";

const decimalArbitrary = fc
  .tuple(fc.integer({ min: 1, max: 99_999_999 }), fc.integer({ min: 0, max: 5 }))
  .map(([digits, decimalPlaces]) =>
    new Big(digits).div(10 ** decimalPlaces).toFixed(decimalPlaces),
  );

test("numbers survive a round trip through the line editor in any locale", async () => {
  await fc.assert(
    fc.asyncProperty(
      decimalArbitrary,
      fc.constantFrom(undefined, "en-IE", "de-DE", "fr-FR"),
      async (value, locale) => {
        const job: any = {
          ask: { lines: [{ description: "x", quantity: value, unitPrice: value }] },
        };
        const [{ quantity, unitPrice }] = toRequestLines(buildEditorState(job, locale), locale);
        expect([Number(quantity), Number(unitPrice)]).toEqual([Number(value), Number(value)]);
      },
    ),
    { seed: 1, examples: [["1.500", "de-DE"]] },
  );
});

test("an ambiguous number is rejected unless the company's locale resolves it", () => {
  const editorState = parseEditorState({
    rows: "1",
    "line-0-sku": "A",
    "line-0-quantity": "1,500",
  });
  expect(() => toRequestLines(editorState, undefined)).toThrow(
    "Line 1: Quantity could be 1500 or 1.500",
  );
  expect(toRequestLines(editorState, "en-IE")[0].quantity).toBe("1500");
});

test("the line diff reports changed, added and removed lines, but not moved or unchanged duplicate lines", async () => {
  const workspace = await loadExampleWorkspace();
  const buildDrafts = (...lines: [string, string][]) =>
    draftOrders(
      {
        lines: lines.map(([sku, quantity]) => ({
          kind: "catalogue",
          sku,
          quantity,
          costCentre: "ENG",
        })),
      },
      workspace,
      "2027-01-04",
    );
  const before = buildDrafts(["CHR-100", "1"], ["CHR-100", "2"], ["DSK-160", "1"], ["MON-24", "1"]);
  const after = buildDrafts(["MON-24", "1"], ["CHR-100", "2"], ["CHR-100", "5"], ["DCK-TB4", "1"]);
  expect(diffDraftLines(before, after)).toMatchObject([
    { kind: "changed", details: ["quantity 1 → 5"] },
    { kind: "added", item: "Thunderbolt 4 dock" },
    { kind: "removed", item: "Sit-stand desk 160 x 80 cm" },
  ]);
});
