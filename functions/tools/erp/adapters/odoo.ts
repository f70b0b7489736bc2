// The Odoo 19 adapter, which uses the JSON-2 API.
import * as z from "zod";
import type { ErpCatalogue, NewPurchase, Purchase } from "../../../../contracts/workspace/erp.ts";
import { computeDiscountedPrice } from "../../../../lib/values/money.ts";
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
  listDistinctValues,
  renderParagraphs,
  requireItem,
  requireSingleRecord,
  selectAnalyticAccount,
  selectSupplier,
  selectTaxes,
} from "./mapping.ts";

const ORDER_MODEL = "purchase.order";
/** Odoo's command codes for writing a list of related records. */
const CREATE_COMMAND = 0;
const SET_COMMAND = 6;

const Credentials = z.object({ apiKey: z.string() });
const RefusalBody = z.object({
  name: z.string().regex(/\.(UserError|ValidationError|AccessError|MissingError|RedirectWarning)$/),
  message: z.string(),
});

/** Odoo returns a related record as `[id, name]`, or as `false` if there is none. */
const Relation = z.tuple([z.int(), z.string()]).transform(([id, name]) => ({ id, name }));
const OptionalRelation = z.union([Relation, z.literal(false).transform(() => undefined)]);

const PURCHASE_STATES = {
  draft: "draft",
  sent: "draft",
  "to approve": "draft",
  purchase: "confirmed",
  cancel: "cancelled",
} as const;

interface Partner {
  id: number;
  property_supplier_payment_term_id?: { id: number };
}

export const createErpClient: ErpClientFactory = async (settings, readCredentials) => {
  const headers = {
    Authorization: `bearer ${(await readCredentials(Credentials)).apiKey}`,
    ...(settings.database && { "X-Odoo-Database": settings.database }),
  };
  let context = {};

  async function callMethod(model: string, method: string, args: object): Promise<unknown> {
    const url = `${settings.url.replace(/\/+$/, "")}/json/2/${model}/${method}`;
    const response = await sendJsonRequest("POST", url, headers, { ...args, context });
    if (response.status === 200) return response.json;
    const refusal = RefusalBody.safeParse(response.json).data;
    throw refusal ? new ErpRefusalError(refusal.message) : createResponseError("Odoo", response);
  }

  const searchRecords = <Shape extends z.ZodRawShape>(
    model: string,
    domain: unknown[][],
    shape: Shape,
  ): Promise<(z.infer<z.ZodObject<Shape>> & { id: number })[]> =>
    fetchAllPages(async (offset, limit) => {
      const args = { domain, fields: ["id", ...Object.keys(shape)], offset, limit, order: "id" };
      const Row = z.object(shape).and(z.object({ id: z.int() }));
      return z.array(Row).parse(await callMethod(model, "search_read", args));
    });

  const findRecordId = async (
    model: string,
    domain: unknown[][],
    label: string,
    settingName?: string,
  ): Promise<number> =>
    requireSingleRecord(await searchRecords(model, domain, {}), label, settingName).id;

  const companyDomain = settings.company ? [["name", "=", settings.company]] : [];
  const companyId = await findRecordId("res.company", companyDomain, "such company", "company");
  context = { allowed_company_ids: [companyId] };

  async function searchPurchases(clause: unknown[]): Promise<Purchase[]> {
    const rows = await searchRecords(ORDER_MODEL, [clause], {
      name: z.string(),
      state: z.enum(Object.keys(PURCHASE_STATES) as (keyof typeof PURCHASE_STATES)[]),
      currency_id: Relation,
      amount_untaxed: DecimalFromFloat,
      amount_total: DecimalFromFloat,
    });
    return rows.map((row) => ({
      id: String(row.id),
      name: row.name,
      state: PURCHASE_STATES[row.state],
      currency: row.currency_id.name,
      net: row.amount_untaxed,
      total: row.amount_total,
    }));
  }

  async function buildOrderLines({ lines, neededBy }: NewPurchase): Promise<object[]> {
    const costCentreNames = listDistinctValues(lines, "costCentre");
    const [products, taxes, analyticAccounts] = await Promise.all([
      searchRecords(
        "product.product",
        [["default_code", "in", listDistinctValues(lines, "item")]],
        {
          default_code: z.string(),
        },
      ),
      searchRecords("account.tax", [["type_tax_use", "=", "purchase"]], {
        name: z.string(),
        amount_type: z.string(),
        amount: DecimalFromFloat,
      }),
      costCentreNames.length > 0
        ? searchRecords("account.analytic.account", [["name", "in", costCentreNames]], {
            name: z.string(),
          })
        : [],
    ]);
    const productsByCode = Map.groupBy(products, (product) => product.default_code);
    const taxesWithPercent = taxes.map((tax) => ({
      ...tax,
      percent: tax.amount_type === "percent" ? tax.amount : undefined,
    }));

    return lines.map((line) => {
      const { costCentre, account } = line;
      const item = requireItem(line);
      const costCentreAccount = selectAnalyticAccount(analyticAccounts, costCentre);
      return {
        product_id: requireSingleRecord(
          productsByCode.get(item) ?? [],
          `product with the reference "${item}"`,
        ).id,
        name: formatLineDescription(line) + (account ? `\nAccount: ${account}` : ""),
        product_qty: Number(line.quantity),
        price_unit: Number(line.unitPrice),
        discount: Number(line.discount ?? 0),
        tax_ids: [[SET_COMMAND, 0, selectTaxes(line, taxesWithPercent).map(({ id }) => id)]],
        analytic_distribution: costCentreAccount && { [costCentreAccount.id]: 100 },
        // `date_planned` is in UTC. Noon UTC falls on the same date in nearly every time zone.
        date_planned: neededBy && `${neededBy} 12:00:00`,
      };
    });
  }

  async function findSupplier(supplier: NewPurchase["supplier"]): Promise<Partner> {
    const partners = await searchRecords(
      "res.partner",
      [
        ["name", "=", supplier.name],
        ["parent_id", "=", false],
      ],
      {
        ref: OptionalText,
        property_supplier_payment_term_id: OptionalRelation,
      },
    );
    return selectSupplier(partners, ({ id, ref }) => ref ?? String(id), supplier);
  }

  async function createPurchase(purchase: NewPurchase): Promise<string> {
    const { supplier, currency, warehouse, paymentTerms } = purchase;
    const partner = await findSupplier(supplier);
    const values = {
      company_id: companyId,
      partner_id: partner.id,
      origin: purchase.reference,
      note: renderParagraphs(purchase.notes),
      currency_id: await findRecordId(
        "res.currency",
        [["name", "=", currency]],
        `active currency ${currency}`,
      ),
      payment_term_id: paymentTerms
        ? await findRecordId(
            "account.payment.term",
            [["name", "=", paymentTerms]],
            `payment term "${paymentTerms}"`,
            "paymentTerms",
          )
        : partner.property_supplier_payment_term_id?.id,
      picking_type_id:
        warehouse &&
        requireSingleRecord(
          await searchRecords("stock.warehouse", [["name", "=", warehouse]], {
            in_type_id: Relation,
          }),
          `warehouse "${warehouse}"`,
          "warehouse",
        ).in_type_id.id,
      order_line: (await buildOrderLines(purchase)).map((line) => [CREATE_COMMAND, 0, line]),
    };
    return String(
      z.tuple([z.int()]).parse(await callMethod(ORDER_MODEL, "create", { vals_list: [values] }))[0],
    );
  }

  async function readCatalogue(): Promise<ErpCatalogue> {
    const [supplierPrices, products, rankedSuppliers] = await Promise.all([
      searchRecords("product.supplierinfo", [], {
        partner_id: Relation,
        product_tmpl_id: Relation,
        product_id: OptionalRelation,
        product_uom_id: Relation,
        currency_id: Relation,
        price: DecimalFromFloat,
        discount: DecimalFromFloat,
        min_qty: DecimalFromFloat,
        date_start: OptionalText,
        date_end: OptionalText,
      }),
      searchRecords("product.product", [["purchase_ok", "=", true]], {
        name: z.string(),
        default_code: OptionalText,
        product_tmpl_id: Relation,
        uom_id: Relation,
      }),
      searchRecords(
        "res.partner",
        [
          ["supplier_rank", ">", 0],
          ["active", "in", [true, false]],
        ],
        {},
      ),
    ]);
    const partnerIds = [
      ...rankedSuppliers,
      ...supplierPrices.map((supplierPrice) => supplierPrice.partner_id),
    ].map(({ id }) => id);
    const partners = await searchRecords(
      "res.partner",
      [
        ["id", "in", [...new Set(partnerIds)]],
        ["active", "in", [true, false]],
      ],
      {
        name: OptionalText,
        ref: OptionalText,
        active: z.boolean(),
        country_code: OptionalText,
        email: OptionalText,
        vat: OptionalText,
      },
    );
    const supplierCodes = new Map(partners.map(({ id, ref }) => [id, ref ?? String(id)]));
    const variantsByTemplate = Map.groupBy(products, (product) => product.product_tmpl_id.id);
    return {
      suppliers: partners.map((partner) => ({
        id: supplierCodes.get(partner.id) ?? "",
        name: partner.name ?? "",
        isBlocked: !partner.active,
        country: partner.country_code,
        email: partner.email,
        vatNumber: partner.vat,
      })),
      prices: supplierPrices.flatMap((supplierPrice) =>
        (variantsByTemplate.get(supplierPrice.product_tmpl_id.id) ?? [])
          .filter(({ id }) => id === (supplierPrice.product_id?.id ?? id))
          // Orders use the product's own unit, so a price in another unit does not apply.
          .filter((product) => product.uom_id.id === supplierPrice.product_uom_id.id)
          .map((product) => ({
            sku: product.default_code ?? "",
            description: product.name,
            supplier: supplierCodes.get(supplierPrice.partner_id.id) ?? "",
            unit: product.uom_id.name,
            price: computeDiscountedPrice({
              unitPrice: supplierPrice.price,
              discount: supplierPrice.discount,
            }).toFixed(),
            currency: supplierPrice.currency_id.name,
            fromQuantity: supplierPrice.min_qty,
            validFrom: supplierPrice.date_start,
            validUntil: supplierPrice.date_end,
          })),
      ),
    };
  }

  async function runActions(id: string, ...actions: string[]): Promise<void> {
    for (const action of actions) await callMethod(ORDER_MODEL, action, { ids: [Number(id)] });
  }

  return {
    name: "Odoo",
    findSupplier,
    findPurchases: (reference) => searchPurchases(["origin", "=", reference]),
    readPurchase: async (id) => (await searchPurchases(["id", "=", Number(id)]))[0],
    createPurchase,
    confirmPurchase: (id) => runActions(id, "button_confirm"),
    cancelPurchase: (id) => runActions(id, "button_cancel"),
    removePurchase: (id) => runActions(id, "button_cancel", "unlink"),
    readCatalogue,
  };
};
