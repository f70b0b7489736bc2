// The ERPNext adapter, which uses Frappe's REST API.
import Big from "big.js";
import { convert } from "html-to-text";
import * as z from "zod";
import type { ErpCatalogue, NewPurchase, Purchase } from "../../../../contracts/workspace/erp.ts";
import {
  computeDiscountedPrice,
  getCurrencyDecimals,
  roundAmount,
  sumDecimals,
} from "../../../../lib/values/money.ts";
import { type ErpClientFactory, ErpRefusalError } from "../adapter.ts";
import {
  createResponseError,
  DecimalFromFloat,
  fetchAllPages,
  OptionalText,
  sendJsonRequest,
} from "./http.ts";
import {
  formatLineDescription,
  renderParagraphs,
  requireItem,
  requireSingleRecord,
  selectSupplier,
  selectTaxes,
} from "./mapping.ts";

const ORDER_DOCTYPE = "Purchase Order";
/** ERPNext has no standard field for a buyer's order number, so this free-text field holds it. */
const REFERENCE_FIELD = "order_confirmation_no";
/** These HTTP statuses mean forbidden, not found, duplicate and invalid. */
const REFUSAL_STATUSES = [403, 404, 409, 417];

const Credentials = z.object({ apiKey: z.string(), apiSecret: z.string() });
const ErrorBody = z.object({ exc_type: z.string(), _server_messages: z.string().default("[]") });

/** `_server_messages` is a JSON array of JSON strings, each with an HTML `message`. */
function parseRefusalReason({ exc_type, _server_messages }: z.infer<typeof ErrorBody>): string {
  const messages = (JSON.parse(_server_messages) as string[]).map(
    (entry) => (JSON.parse(entry) as { message: string }).message,
  );
  const selectors = [{ selector: "a", options: { ignoreHref: true } }];
  return convert(messages.at(-1) ?? exc_type, { wordwrap: false, selectors });
}

const OrderDocument = z.object({
  name: z.string(),
  creation: z.string(),
  modified: z.string(),
  docstatus: z.literal([0, 1, 2]),
  currency: z.string(),
  net_total: DecimalFromFloat,
  grand_total: DecimalFromFloat,
});
type OrderDocument = z.infer<typeof OrderDocument>;

/** ERPNext reuses a deleted draft's name for the next order, so `id` includes the creation time. */
const toPurchase = (document: OrderDocument): Purchase => ({
  id: `${Date.parse(`${document.creation.replace(" ", "T")}Z`)} ${document.name}`,
  name: document.name,
  state: (["draft", "confirmed", "cancelled"] as const)[document.docstatus],
  currency: document.currency,
  net: document.net_total,
  total: document.grand_total,
});

const TaxTemplate = z.object({
  name: z.string(),
  taxes: z.array(z.object({ tax_type: z.string(), tax_rate: DecimalFromFloat })),
});

export const createErpClient: ErpClientFactory = async (settings, readCredentials) => {
  const { apiKey, apiSecret } = await readCredentials(Credentials);
  const headers = { Authorization: `token ${apiKey}:${apiSecret}` };
  const buildResourceUrl = (...path: string[]): string =>
    `${settings.url.replace(/\/+$/, "")}/api/resource/${path.map(encodeURIComponent).join("/")}`;

  async function callApi(method: string, url: string, body?: object): Promise<unknown> {
    const response = await sendJsonRequest(method, url, headers, body);
    if (response.status < 300 && response.json) return (response.json as { data?: unknown }).data;
    const errorBody = ErrorBody.safeParse(response.json).data;
    if (errorBody && REFUSAL_STATUSES.includes(response.status))
      throw new ErpRefusalError(parseRefusalReason(errorBody));
    throw createResponseError("ERPNext", response);
  }

  const listDocuments = <Shape extends z.ZodRawShape>(
    doctype: string,
    filters: unknown[][],
    shape: Shape,
  ): Promise<z.infer<z.ZodObject<Shape>>[]> =>
    fetchAllPages(async (offset, limit) => {
      const query = new URLSearchParams({
        fields: JSON.stringify(Object.keys(shape)),
        filters: JSON.stringify(filters),
        order_by: "name asc",
        limit_start: String(offset),
        limit_page_length: String(limit),
      });
      return z
        .array(z.object(shape))
        .parse(await callApi("GET", `${buildResourceUrl(doctype)}?${query.toString()}`));
    });

  const listNames = async (doctype: string, ...filters: unknown[][]): Promise<string[]> =>
    (await listDocuments(doctype, filters, { name: z.string() })).map(({ name }) => name);

  async function findOrderDocument(id: string): Promise<OrderDocument | undefined> {
    const name = id.slice(id.indexOf(" ") + 1);
    const documents = await listDocuments(
      ORDER_DOCTYPE,
      [["name", "=", name]],
      OrderDocument.shape,
    );
    return documents.find((document) => toPurchase(document).id === id);
  }

  /** Sending `modified` makes ERPNext reject the update if the order changed after it was read. */
  async function changeOrder(id: string, method: string, docstatus?: number): Promise<void> {
    const { name, modified } = (await findOrderDocument(id)) ?? {};
    if (name)
      await callApi(
        method,
        buildResourceUrl(ORDER_DOCTYPE, name),
        docstatus ? { docstatus, modified } : undefined,
      );
  }

  async function listTaxTemplates(
    company: string,
  ): Promise<(z.infer<typeof TaxTemplate> & { percent: string })[]> {
    const templateNames = await listNames(
      "Item Tax Template",
      ["company", "=", company],
      ["disabled", "=", 0],
    );
    return Promise.all(
      templateNames.map(async (name) => {
        const template = TaxTemplate.parse(
          await callApi("GET", buildResourceUrl("Item Tax Template", name)),
        );
        return {
          ...template,
          percent: sumDecimals(template.taxes.map((tax) => tax.tax_rate)).toFixed(),
        };
      }),
    );
  }

  async function findSupplier(supplier: NewPurchase["supplier"]): Promise<string> {
    const suppliers = await listNames("Supplier", ["supplier_name", "=", supplier.name]);
    return selectSupplier(suppliers, (name) => name, supplier);
  }

  async function createPurchase(purchase: NewPurchase): Promise<string> {
    const { supplier, currency, date, neededBy = date, lines } = purchase;
    const company =
      purchase.company ?? requireSingleRecord(await listNames("Company"), "company", "company");
    const templates = await listTaxTemplates(company);
    const schedule_date = neededBy < date ? date : neededBy;
    const decimals = settings.priceDecimals ?? getCurrencyDecimals(currency);

    const items = lines.map((line) => {
      const rate = Number(computeDiscountedPrice(line).round(decimals, Big.roundUp));
      return {
        item_code: requireItem(line),
        description: renderParagraphs([formatLineDescription(line)]),
        qty: Number(line.quantity),
        rate,
        price_list_rate: rate,
        schedule_date,
        warehouse: purchase.warehouse,
        item_tax_template: selectTaxes(line, templates)[0]?.name,
        expense_account: line.account,
        cost_center: line.costCentre,
      };
    });
    // ERPNext rounds `rate` before multiplying, so rates are rounded up and the excess is
    // subtracted as a discount.
    const excess = sumDecimals(
      items.map(({ rate, qty }) => roundAmount(new Big(rate).times(qty), currency)),
    ).minus(sumDecimals(lines.map(({ net }) => net)));
    const appliedTaxes = lines
      .flatMap((line) => selectTaxes(line, templates))
      .flatMap(({ taxes }) => taxes);

    const createdDocument = await callApi("POST", buildResourceUrl(ORDER_DOCTYPE), {
      company,
      supplier: await findSupplier(supplier),
      [REFERENCE_FIELD]: purchase.reference,
      transaction_date: date,
      schedule_date,
      currency,
      conversion_rate: purchase.rate && Number(purchase.rate),
      payment_terms_template: purchase.paymentTerms,
      terms: renderParagraphs(purchase.notes),
      ignore_pricing_rule: 1,
      disable_rounded_total: 1,
      apply_discount_on: "Net Total",
      discount_amount: Number(excess),
      items,
      // Each tax account gets one row. A line's tax template overrides the row's `rate`.
      taxes: [...new Set(appliedTaxes.map((tax) => tax.tax_type))].map((account) => ({
        account_head: account,
        description: account,
        charge_type: "On Net Total",
        category: "Total",
        add_deduct_tax: "Add",
        rate: 0,
      })),
    });
    return toPurchase(OrderDocument.parse(createdDocument)).id;
  }

  async function readCatalogue(): Promise<ErpCatalogue> {
    const [suppliers, countries, items, prices] = await Promise.all([
      listDocuments("Supplier", [], {
        name: z.string(),
        supplier_name: z.string(),
        disabled: z.int(),
        on_hold: z.int(),
        country: OptionalText,
        default_currency: OptionalText,
        email_id: OptionalText,
        tax_id: OptionalText,
      }),
      listDocuments("Country", [], { name: z.string(), code: OptionalText }),
      listNames("Item", ["disabled", "=", 0], ["is_purchase_item", "=", 1]),
      listDocuments(
        "Item Price",
        [
          ["buying", "=", 1],
          ["supplier", "is", "set"],
        ],
        {
          item_code: z.string(),
          item_name: z.string(),
          supplier: z.string(),
          uom: OptionalText,
          price_list_rate: DecimalFromFloat,
          currency: z.string(),
          valid_from: OptionalText,
          valid_upto: OptionalText,
        },
      ),
    ]);
    const countryCodes = new Map(countries.map(({ name, code }) => [name, code]));
    const purchasableItems = new Set(items);
    return {
      suppliers: suppliers.map((supplier) => ({
        id: supplier.name,
        name: supplier.supplier_name,
        isBlocked: Boolean(supplier.disabled || supplier.on_hold),
        country: countryCodes.get(supplier.country ?? ""),
        currency: supplier.default_currency,
        email: supplier.email_id,
        vatNumber: supplier.tax_id,
      })),
      prices: prices
        .filter((price) => purchasableItems.has(price.item_code))
        .map((price) => ({
          sku: price.item_code,
          description: price.item_name,
          supplier: price.supplier,
          unit: price.uom ?? "",
          price: price.price_list_rate,
          currency: price.currency,
          validFrom: price.valid_from,
          validUntil: price.valid_upto,
        })),
    };
  }

  return {
    name: "ERPNext",
    findSupplier,
    findPurchases: async (reference) =>
      (
        await listDocuments(ORDER_DOCTYPE, [[REFERENCE_FIELD, "=", reference]], OrderDocument.shape)
      ).map(toPurchase),
    async readPurchase(id) {
      const document = await findOrderDocument(id);
      return document && toPurchase(document);
    },
    createPurchase,
    confirmPurchase: (id) => changeOrder(id, "PUT", 1),
    cancelPurchase: (id) => changeOrder(id, "PUT", 2),
    removePurchase: (id) => changeOrder(id, "DELETE"),
    readCatalogue,
  };
};
