// The supplier's view of an order, which the PDF, the UBL and the covering mail all render.
import type { DraftLine } from "../../contracts/purchasing/draft.ts";
import type { Order } from "../../contracts/purchasing/order.ts";
import { toSingleLine } from "../../contracts/single-line.ts";
import type { Supplier } from "../../contracts/workspace/tables.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { getPersonName } from "../purchasing/approval/approval-chain.ts";
import { getWorkspaceIndex } from "../purchasing/workspace/workspace-index.ts";
import type { OrderBookEntry } from "../stores/orders.ts";
import { toLocalDate } from "../values/calendar.ts";
import { computeOrderTotals, computeTaxByRate, formatMoney } from "../values/money.ts";

export interface Party extends Pick<Supplier, "name" | "country" | "email" | "vatNumber" | "lei"> {
  address: string[];
}

/** Identifies one issued version of an order. */
export interface OrderVersion {
  /** Starts at 1 and increases with each amendment of this order. */
  revision: number;
  at: string;
  /** The order settings at the time of approval. */
  terms: Workspace["settings"]["orders"];
}

export interface PurchaseOrder extends Pick<
  Order,
  "number" | "request" | "status" | "currency" | "net" | "tax" | "total"
> {
  revision: number;
  placedOn: string;
  /** The date on which the order was placed, last amended or cancelled. */
  issuedOn: string;
  /** A warning for the reader. It is absent only from the first revision of an open order. */
  caution?: string;
  buyer: Party;
  seller: Party;
  shipTo: string[];
  neededBy?: string;
  paymentTerms?: string;
  requester: string;
  signers: string[];
  lines: DraftLine[];
  taxes: ReturnType<typeof computeTaxByRate>;
}

/** Reduces `text` to a single line of characters that are valid in XML. */
export const toPrintableText = (text: string): string =>
  toSingleLine(text.toWellFormed())
    .replaceAll(/\p{Noncharacter_Code_Point}/gu, "\uFFFD")
    .trim();

const splitAddress = (address = ""): string[] =>
  address.split("\n").map(toPrintableText).filter(Boolean);

function toParty(party: Omit<Party, "address"> & { address?: string }): Party {
  const { name, address, country, email, vatNumber, lei } = party;
  return {
    name: toPrintableText(name),
    address: splitAddress(address),
    country,
    email,
    vatNumber: vatNumber && toPrintableText(vatNumber),
    lei: lei && toPrintableText(lei),
  };
}

function buildCaution(
  { number, status, net, currency }: Order,
  revision: number,
): string | undefined {
  if (status === "cancelled") return `${number} is cancelled. Do not supply or invoice it.`;
  if (status === "closed")
    return `${number} is closed, at a final net amount of ${formatMoney(net, currency)}. The amounts below are as ordered.`;
  return revision > 1
    ? `Revision ${revision} replaces every earlier version of ${number} in full. It is not a further order.`
    : undefined;
}

/** Amounts come from the approved draft. Names and addresses come from `workspace`. */
export function buildPurchaseOrder(
  { order, details }: OrderBookEntry,
  { revision, at, terms }: OrderVersion,
  workspace: Workspace,
): PurchaseOrder {
  const { number, request, status, currency } = order;
  const { lines, supplierName } = details.draft;
  const { company } = workspace.settings;
  const firstBuyer = workspace.people.find(({ roles }) => roles.includes("buyer"));
  const getPrintableName = (id: string): string => toPrintableText(getPersonName(id, workspace));
  return {
    number,
    request,
    status,
    revision,
    placedOn: toLocalDate(order.placedAt, company.timeZone),
    issuedOn: toLocalDate(at, company.timeZone),
    caution: buildCaution(order, revision),
    buyer: toParty({ ...company, email: company.email ?? firstBuyer?.email }),
    seller: toParty({
      ...getWorkspaceIndex(workspace).findSupplier(order.supplier),
      name: supplierName,
    }),
    shipTo: splitAddress(terms.shipTo ?? company.address),
    neededBy: details.neededBy,
    paymentTerms: terms.paymentTerms && toPrintableText(terms.paymentTerms),
    requester: getPrintableName(details.requester),
    signers: [...new Set(details.signers)].map(getPrintableName),
    currency,
    lines: lines.map((line) => ({
      ...line,
      sku: line.sku && toPrintableText(line.sku),
      description: toPrintableText(line.description) || "\uFFFD",
      unit: toPrintableText(line.unit),
      costCentre: toPrintableText(line.costCentre),
    })),
    taxes: computeTaxByRate(lines, currency),
    ...computeOrderTotals(lines, currency),
  };
}
