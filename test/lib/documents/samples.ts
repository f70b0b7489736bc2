import { buildPurchaseOrder } from "../../../lib/documents/purchase-order.ts";
import { computeLineNet, computeOrderTotals } from "../../../lib/values/money.ts";
import { loadExampleWorkspace } from "../../support/workspace.ts";

const TIMESTAMP = "2027-03-01T10:00:00.000Z";

/** Builds an order book entry from `partialLines`, with defaults for missing fields. */
export function buildBookEntry(
  partialLines: object[],
  { currency = "EUR", rate = "1", ...overrides }: any = {},
): any {
  const lines = partialLines.map((partialLine) => {
    const line = {
      description: "Service",
      quantity: "1",
      unit: "each",
      unitPrice: "10.00",
      taxRate: "23",
      costCentre: "ENG",
      source: { kind: "request" },
      ...partialLine,
    };
    return { ...line, net: computeLineNet(line, currency) };
  });
  const commonFields = { supplier: "birch", currency, ...computeOrderTotals(lines, currency) };
  return {
    order: {
      number: "PO-00000042",
      request: "r1",
      status: "placed",
      placedAt: TIMESTAMP,
      ...commonFields,
      ...overrides,
    },
    details: {
      draft: { ...commonFields, supplierName: "Birch Computing GmbH", rate, lines },
      requester: "requester",
      signers: ["buyer-1", "manager"],
      neededBy: "2027-04-01",
    },
  };
}

const workspace = await loadExampleWorkspace();
const terms = {
  paymentTerms: "30 days net",
  shipTo: "Gate 2\nDock Road\nCork",
  mailToSupplier: true,
};

export const buildSampleOrder = (lines: object[], { revision = 1, ...overrides }: any = {}) =>
  buildPurchaseOrder(
    buildBookEntry(lines, overrides),
    { revision, at: TIMESTAMP, terms },
    workspace,
  );
