// Renders an order as UBL 2.1, restricted to Peppol BIS Order 3.
// The schema fixes the order of elements.
import Big from "big.js";
import XmlBuilder from "fast-xml-builder";
import type { DraftLine } from "../../contracts/purchasing/draft.ts";
import { getPeppolEndpoint, getUnitCode, getVatId } from "./peppol-codes.ts";
import type { Party, PurchaseOrder } from "./purchase-order.ts";

/**
 * Keys that start with `@` are attributes.
 * Undefined values are omitted, since Peppol forbids empty elements.
 */
type Element = Record<string, unknown>;

const builder = new XmlBuilder({ ignoreAttributes: false, attributeNamePrefix: "@", format: true });

const UBL_NAMESPACE = "urn:oasis:names:specification:ubl:schema:xsd:";
const PEPPOL_PREFIX = "urn:fdc:peppol.eu:poacc:";
const VAT_SCHEME = { "cbc:ID": "VAT" };
/** Recommendation 20's code for "mutually defined". The line's note then names the unit. */
const OTHER_UNIT_CODE = "ZZ";

const buildOptional = <T>(
  value: T | undefined,
  buildElement: (value: T) => Element,
): Element | undefined => (value ? buildElement(value) : undefined);

const buildAmount = (amount: string, currency: string): Element => ({
  "@currencyID": currency,
  "#text": amount,
});

const buildAddress = (lines: string[], country?: string): Element | undefined =>
  buildOptional(lines[0] ?? country, () => ({
    "cac:AddressLine": buildOptional(lines.join(", "), (line) => ({ "cbc:Line": line })),
    "cac:Country": buildOptional(country, (code) => ({ "cbc:IdentificationCode": code })),
  }));

const buildParty = (party: Party, vatId?: string): Element => ({
  "cac:Party": {
    "cbc:EndpointID": buildOptional(getPeppolEndpoint(party), ({ scheme, id }) => ({
      "@schemeID": scheme,
      "#text": id,
    })),
    "cac:PostalAddress": buildAddress(party.address, party.country),
    "cac:PartyTaxScheme": buildOptional(vatId, (id) => ({
      "cbc:CompanyID": id,
      "cac:TaxScheme": VAT_SCHEME,
    })),
    "cac:PartyLegalEntity": { "cbc:RegistrationName": party.name },
    "cac:Contact": buildOptional(party.email, (email) => ({ "cbc:ElectronicMail": email })),
  },
});

/** Peppol has a field for the buyer's VAT number, but none for the seller's. */
const buildParties = ({ buyer, seller }: PurchaseOrder): Element => ({
  "cac:BuyerCustomerParty": buildParty(buyer, getVatId(buyer)),
  "cac:SellerSupplierParty": buildParty(seller),
});

/**
 * Builds the allowances and charges that reconcile quantity × price with the line's `net`. Peppol
 * checks that to within 0.02, so rounding to a whole yen must be stated.
 */
function buildAdjustments(
  { quantity, unitPrice, discount, net }: DraftLine,
  currency: string,
): Element[] {
  const decimals = Math.max(2, net.split(".")[1]?.length ?? 0);
  const buildRoundedAmount = (value: Big): Element =>
    buildAmount(value.toFixed(decimals), currency);
  const exactGross = new Big(quantity).times(unitPrice);
  const gross = exactGross.round(decimals);
  const discountFactor = new Big(100).minus(discount ?? 0).times("0.01");
  const discountedAmount = exactGross.times(discountFactor).round(decimals);
  const rounding = new Big(net).minus(discountedAmount);
  return [
    discountFactor.lt(1) && {
      "cbc:ChargeIndicator": false,
      "cbc:AllowanceChargeReasonCode": "95",
      "cbc:AllowanceChargeReason": "Discount",
      "cbc:MultiplierFactorNumeric": discount,
      "cbc:Amount": buildRoundedAmount(gross.minus(discountedAmount)),
      "cbc:BaseAmount": buildRoundedAmount(gross),
    },
    !rounding.eq(0) && {
      "cbc:ChargeIndicator": rounding.gt(0),
      "cbc:AllowanceChargeReason": "Rounding",
      "cbc:Amount": buildRoundedAmount(rounding.abs()),
    },
  ].filter((adjustment) => adjustment !== false);
}

function buildOrderLine(line: DraftLine, index: number, currency: string): Element {
  const unitCode = getUnitCode(line.unit);
  const skuOwner = line.source.kind === "request" ? "Sellers" : "Buyers";
  return {
    "cbc:Note": unitCode ? undefined : `Unit: ${line.unit}`,
    "cac:LineItem": {
      "cbc:ID": index + 1,
      "cbc:Quantity": { "@unitCode": unitCode ?? OTHER_UNIT_CODE, "#text": line.quantity },
      "cbc:LineExtensionAmount": buildAmount(line.net, currency),
      "cbc:AccountingCost": line.costCentre,
      "cac:AllowanceCharge": buildAdjustments(line, currency),
      "cac:Price": { "cbc:PriceAmount": buildAmount(line.unitPrice, currency) },
      "cac:Item": {
        "cbc:Name": line.description,
        [`cac:${skuOwner}ItemIdentification`]: buildOptional(line.sku, (sku) => ({
          "cbc:ID": sku,
        })),
        // A rate of 0 may mean zero-rated, exempt, export or reverse charge,
        // so the category is omitted.
        "cac:ClassifiedTaxCategory": new Big(line.taxRate).eq(0)
          ? undefined
          : { "cbc:ID": "S", "cbc:Percent": line.taxRate, "cac:TaxScheme": VAT_SCHEME },
      },
    },
  };
}

function buildOrder(order: PurchaseOrder): Element {
  const { number, currency, net, tax, total, shipTo, neededBy } = order;
  return {
    "cbc:CustomizationID": `${PEPPOL_PREFIX}trns:order:3`,
    "cbc:ProfileID": `${PEPPOL_PREFIX}bis:order_only:3`,
    "cbc:ID": number,
    "cbc:IssueDate": order.issuedOn,
    "cbc:Note": order.caution,
    "cbc:DocumentCurrencyCode": currency,
    "cbc:CustomerReference": order.requester,
    "cac:OrderDocumentReference": order.revision > 1 ? { "cbc:ID": number } : undefined,
    "cac:OriginatorDocumentReference": { "cbc:ID": order.request },
    ...buildParties(order),
    "cac:Delivery": buildOptional(shipTo[0] ?? neededBy, () => ({
      "cac:DeliveryLocation": buildOptional(shipTo[0], () => ({
        "cac:Address": buildAddress(shipTo, order.buyer.country),
      })),
      "cac:RequestedDeliveryPeriod": buildOptional(neededBy, (day) => ({ "cbc:EndDate": day })),
    })),
    "cac:PaymentTerms": buildOptional(order.paymentTerms, (terms) => ({ "cbc:Note": terms })),
    "cac:TaxTotal": { "cbc:TaxAmount": buildAmount(tax, currency) },
    "cac:AnticipatedMonetaryTotal": {
      "cbc:LineExtensionAmount": buildAmount(net, currency),
      "cbc:TaxExclusiveAmount": buildAmount(net, currency),
      "cbc:TaxInclusiveAmount": buildAmount(total, currency),
      "cbc:PayableAmount": buildAmount(total, currency),
    },
    "cac:OrderLine": order.lines.map((line, index) => buildOrderLine(line, index, currency)),
  };
}

const buildCancellation = (order: PurchaseOrder): Element => ({
  "cbc:CustomizationID": `${PEPPOL_PREFIX}trns:order_cancellation:3`,
  "cbc:ProfileID": `${PEPPOL_PREFIX}bis:advanced_ordering:3`,
  "cbc:ID": `${order.number}-cancelled-${order.revision}`,
  "cbc:IssueDate": order.issuedOn,
  "cbc:CancellationNote": order.caution,
  "cac:OrderReference": { "cbc:ID": order.number },
  ...buildParties(order),
});

/**
 * Renders `order` as UBL. A cancelled order becomes an OrderCancellation, because a system that
 * received an Order would fulfil it.
 */
export function renderOrderUbl(order: PurchaseOrder): string {
  const [root, content] =
    order.status === "cancelled"
      ? ["OrderCancellation", buildCancellation(order)]
      : ["Order", buildOrder(order)];
  return builder.build({
    "?xml": { "@version": "1.0", "@encoding": "UTF-8" },
    [root]: {
      "@xmlns": `${UBL_NAMESPACE}${root}-2`,
      "@xmlns:cac": `${UBL_NAMESPACE}CommonAggregateComponents-2`,
      "@xmlns:cbc": `${UBL_NAMESPACE}CommonBasicComponents-2`,
      ...content,
    },
  });
}
