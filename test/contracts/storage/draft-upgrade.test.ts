// Approvals given under format 1, checked by a release whose draft lines have gained a field.
import { expect, jest, test } from "@jest/globals";
import * as z from "zod";
import { computeDigest } from "../../../contracts/digest.ts";
import * as storedTypes from "../../../contracts/job/stored-types.ts";
import { DraftLineV1, DraftOrderV1 } from "../../../contracts/storage/format-1/drafts.ts";
import { defineStoredType } from "../../../contracts/storage/stored-type.ts";

const DraftOrderV2 = DraftOrderV1.unwrap().extend({
  lines: z.array(DraftLineV1.unwrap().extend({ billingPeriods: z.string() })),
});
const storedDraft = defineStoredType("draft", DraftOrderV1)
  .addFormat(DraftOrderV2, {
    upcast: (draft) => ({
      ...draft,
      lines: draft.lines.map((line) => ({ ...line, billingPeriods: "1" })),
    }),
  })
  .bindTo<any>();
jest.unstable_mockModule("../../../contracts/job/stored-types.ts", () => ({
  ...storedTypes,
  storedDraft,
}));
const { requireOrderAuthorization } =
  await import("../../../functions/agents/order/authorization.ts");
const { buildApprovalPayload } = await import("../../../lib/purchasing/request/selectors.ts");

const line = {
  description: "Licence",
  quantity: "2",
  unit: "each",
  unitPrice: "50",
  taxRate: "0",
  net: "100.00",
  costCentre: "ENG",
  source: { kind: "request" },
};
const format1Draft = {
  supplier: "alder",
  supplierName: "Alder",
  currency: "EUR",
  lines: [line],
  net: "100.00",
  tax: "0.00",
  total: "100.00",
};
const format1Approval = computeDigest({
  job: "job",
  revision: 1,
  drafts: { "EUR/alder": computeDigest(format1Draft) },
  steps: 1,
  possibleHits: [],
});

const upcastDraft = storedDraft.read(format1Draft, 1);
const setBillingPeriods = (billingPeriods) => ({
  ...upcastDraft,
  lines: [{ ...line, billingPeriods }],
});
const buildTestPayload = (draft) =>
  buildApprovalPayload({ id: "job", revision: 1, drafts: [draft], steps: [{ role: "buyer" }] });
const buildInbox = (seal): any[] => [
  { type: "submitted", by: "requester" },
  { type: "approved", by: "buyer", steps: [1], seal },
];

test("a format 1 approval covers the upcast draft", () => {
  expect(upcastDraft).toEqual(setBillingPeriods("1"));
  const task = { draft: upcastDraft, seal: buildTestPayload(upcastDraft) };
  expect(requireOrderAuthorization(task, buildInbox(format1Approval)).signers).toEqual(["buyer"]);
});

test("a format 1 approval covers no other value of the added field", () => {
  const draft = setBillingPeriods("12");
  for (const seal of [buildTestPayload(upcastDraft), buildTestPayload(draft)])
    expect(() => requireOrderAuthorization({ draft, seal }, buildInbox(format1Approval))).toThrow(
      "do not cover",
    );
});

test("a format 2 approval covers the added field", () => {
  const draft = setBillingPeriods("12");
  const seal = buildTestPayload(draft);
  const inbox = buildInbox(storedTypes.storedApprovalPayload.computeStableDigest(seal));
  expect(requireOrderAuthorization({ draft, seal }, inbox).signers).toEqual(["buyer"]);
  for (const changedDraft of [setBillingPeriods("24"), upcastDraft])
    expect(() => requireOrderAuthorization({ draft: changedDraft, seal }, inbox)).toThrow(
      "do not cover",
    );
});
