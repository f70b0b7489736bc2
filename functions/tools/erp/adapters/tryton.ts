// The adapter for Tryton 6.0 with the purchase module. Cost centres also need analytic_purchase.
import Big from "big.js";
import * as z from "zod";
import type {
  ErpCatalogue,
  NewPurchase,
  Purchase,
  PurchaseLine,
} from "../../../../contracts/workspace/erp.ts";
import type { ErpClientFactory } from "../adapter.ts";
import { DecimalFromFloat, fetchAllPages, OptionalText } from "./http.ts";
import {
  formatLineDescription,
  listDistinctValues,
  requireSingleRecord,
  selectAnalyticAccount,
  selectSupplier,
  selectTaxes,
} from "./mapping.ts";
import { createRpcClient, TrytonCredentials } from "./tryton-session.ts";

/** Tryton rejects a price with more decimal places. */
const PRICE_DECIMALS = 4;

/**
 * Tryton has no discount field, and taxes a line before rounding it. A discounted unit price is
 * therefore derived from the rounded `net`, on which the approved tax is based.
 */
const computeUnitPrice = ({ unitPrice, discount, net, quantity }: PurchaseLine): string =>
  (Number(discount) > 0 ? new Big(net).div(quantity) : new Big(unitPrice)).toFixed(PRICE_DECIMALS);

const Decimal = z
  .object({ decimal: z.string() })
  .transform(({ decimal }) => new Big(decimal).toFixed());

function toTrytonDate(isoDate: string): object {
  const [year, month, dayOfMonth] = isoDate.split("-").map(Number);
  return { __class__: "date", year, month, day: dayOfMonth };
}

const PURCHASE_STATES = {
  draft: "draft",
  quotation: "draft",
  confirmed: "confirmed",
  processing: "confirmed",
  done: "confirmed",
  cancelled: "cancelled",
} as const;

/** On SQLite, Tryton returns a boolean as 0 or 1. */
const Flag = z.coerce.boolean();
const RecordWithCode = z.object({ code: OptionalText });
const RecordWithName = z.object({ name: z.string() });

/**
 * Lists the fields to request for `shape`. A related record is returned under the key `name.`, and
 * its fields are requested as `name.field`.
 */
function listFieldPaths(shape: z.ZodRawShape): string[] {
  return Object.entries(shape).flatMap(([name, schema]) => {
    if (!name.endsWith(".")) return [name];
    const relatedSchema =
      schema instanceof z.ZodObject ? schema : (schema as z.ZodNullable).unwrap();
    const { shape: relatedShape } = (
      relatedSchema instanceof z.ZodArray ? relatedSchema.element : relatedSchema
    ) as z.ZodObject;
    return listFieldPaths(relatedShape).map((field) => name + field);
  });
}

interface Party {
  id: number;
  supplier_payment_term: number | null;
  "addresses.": { id: number; invoice: boolean }[];
}

export const createErpClient: ErpClientFactory = async (settings, readCredentials) => {
  const callRpc = createRpcClient(settings.url, await readCredentials(TrytonCredentials));
  let context = {};
  const callMethod = (method: string, ...params: unknown[]): Promise<unknown> =>
    callRpc(`model.${method}`, ...params, context);

  async function searchRecords<Shape extends z.ZodRawShape>(
    model: string,
    domain: unknown[],
    shape: Shape,
  ): Promise<(z.infer<z.ZodObject<Shape>> & { id: number })[]> {
    const fields = ["id", ...listFieldPaths(shape)];
    const rows = await fetchAllPages(
      (offset, limit) =>
        callMethod(
          `${model}.search_read`,
          domain,
          offset,
          limit,
          [["id", "ASC"]],
          fields,
        ) as Promise<{ id: number }[]>,
    );
    const Row = z.object(shape);
    return rows.map((row) => ({ ...Row.parse(row), id: row.id }));
  }

  const findRecordId = async (
    model: string,
    domain: unknown[],
    label: string,
    settingName?: string,
  ): Promise<number> =>
    requireSingleRecord(await searchRecords(model, domain, {}), label, settingName).id;

  const companyDomain = settings.company ? [["party.name", "=", settings.company]] : [];
  const companyId = await findRecordId("company.company", companyDomain, "such company", "company");
  context = { company: companyId };
  const companyClause = ["company", "=", companyId];

  async function searchPurchases(clause: unknown[]): Promise<Purchase[]> {
    const rows = await searchRecords("purchase.purchase", [clause, companyClause], {
      number: OptionalText,
      state: z.enum(Object.keys(PURCHASE_STATES) as (keyof typeof PURCHASE_STATES)[]),
      "currency.": z.object({ code: z.string() }),
      untaxed_amount: Decimal,
      total_amount: Decimal,
    });
    return rows.map((row) => ({
      id: String(row.id),
      name: row.number ? `purchase ${row.number}` : `the purchase with id ${row.id}`,
      state: PURCHASE_STATES[row.state],
      currency: row["currency."].code,
      net: row.untaxed_amount,
      total: row.total_amount,
    }));
  }

  async function buildOrderLines({ lines, neededBy }: NewPurchase): Promise<object[]> {
    const products = await searchRecords(
      "product.product",
      [["code", "in", listDistinctValues(lines, "item")]],
      {
        code: z.string(),
        purchase_uom: z.int().nullable(),
      },
    );
    const purchaseTaxClause = [
      "OR",
      ["group", "=", null],
      ["group.kind", "in", ["purchase", "both"]],
    ];
    const taxes = (
      await searchRecords(
        "account.tax",
        [companyClause, ["parent", "=", null], purchaseTaxClause],
        {
          name: z.string(),
          rate: Decimal.nullable(),
        },
      )
    ).map((tax) => ({
      ...tax,
      percent: tax.rate ? new Big(tax.rate).times(100).toFixed() : undefined,
    }));
    const costCentreNames = listDistinctValues(lines, "costCentre");
    const analyticAccounts =
      costCentreNames.length === 0
        ? []
        : await searchRecords(
            "analytic_account.account",
            [companyClause, ["name", "in", costCentreNames]],
            {
              name: z.string(),
              root: z.int().nullable(),
            },
          );
    const productsByCode = Map.groupBy(products, ({ code }) => code);

    return lines.map((line) => {
      const { item, costCentre, account } = line;
      const product = item
        ? requireSingleRecord(productsByCode.get(item) ?? [], `product with the code "${item}"`)
        : undefined;
      const costCentreAccount = selectAnalyticAccount(analyticAccounts, costCentre);
      return {
        product: product?.id,
        unit: product?.purchase_uom,
        description: formatLineDescription(line),
        note: account && `Account: ${account}`,
        quantity: Number(line.quantity),
        unit_price: { __class__: "Decimal", decimal: computeUnitPrice(line) },
        taxes: [["add", selectTaxes(line, taxes).map(({ id }) => id)]],
        analytic_accounts: costCentreAccount && [
          ["create", [{ root: costCentreAccount.root, account: costCentreAccount.id }]],
        ],
        ...(neededBy && { delivery_date_edit: true, delivery_date_store: toTrytonDate(neededBy) }),
      };
    });
  }

  async function findSupplier(supplier: NewPurchase["supplier"]): Promise<Party> {
    const parties = await searchRecords("party.party", [["name", "=", supplier.name]], {
      code: OptionalText,
      supplier_payment_term: z.int().nullable(),
      "addresses.": z.array(z.object({ id: z.int(), invoice: Flag })),
    });
    return selectSupplier(parties, ({ code }) => code, supplier);
  }

  async function createPurchase(purchase: NewPurchase): Promise<string> {
    const { supplier, currency, warehouse, paymentTerms } = purchase;
    const party = await findSupplier(supplier);
    const addresses = party["addresses."];
    const values = {
      company: companyId,
      party: party.id,
      invoice_address: (addresses.find(({ invoice }) => invoice) ?? addresses[0])?.id,
      reference: purchase.reference,
      comment: purchase.notes.join("\n"),
      purchase_date: toTrytonDate(purchase.date),
      currency: await findRecordId(
        "currency.currency",
        [["code", "=", currency]],
        `currency ${currency}`,
      ),
      payment_term: paymentTerms
        ? await findRecordId(
            "account.invoice.payment_term",
            [["name", "=", paymentTerms]],
            `payment term "${paymentTerms}"`,
            "paymentTerms",
          )
        : party.supplier_payment_term,
      warehouse:
        warehouse &&
        (await findRecordId(
          "stock.location",
          [
            ["type", "=", "warehouse"],
            ["name", "=", warehouse],
          ],
          `warehouse "${warehouse}"`,
          "warehouse",
        )),
      lines: [["create", await buildOrderLines(purchase)]],
    };
    return String(
      z.tuple([z.int()]).parse(await callMethod("purchase.purchase.create", [values]))[0],
    );
  }

  /** Tryton has no supplier flag, so the suppliers are the parties with prices or purchases. */
  async function readCatalogue(): Promise<ErpCatalogue> {
    const Product = z.object({ code: OptionalText, name: z.string(), active: Flag });
    const productSuppliers = await searchRecords("purchase.product_supplier", [companyClause], {
      party: z.int(),
      product: z.int().nullable(),
      "currency.": z.object({ code: z.string() }),
      "template.": z.object({
        "purchase_uom.": RecordWithName.nullable(),
        "products.": z.array(Product.extend({ id: z.int() })),
      }),
      "prices.": z.array(z.object({ quantity: DecimalFromFloat, unit_price: Decimal })),
    });
    const purchases = await searchRecords("purchase.purchase", [companyClause], { party: z.int() });
    const partyIds = [...new Set([...productSuppliers, ...purchases].map(({ party }) => party))];
    const parties = await searchRecords(
      "party.party",
      [
        ["id", "in", partyIds],
        ["active", "in", [true, false]],
      ],
      {
        code: z.string(),
        name: OptionalText,
        active: Flag,
        email: OptionalText,
        "tax_identifier.": RecordWithCode.nullable(),
        "addresses.": z.array(z.object({ "country.": RecordWithCode.nullable() })),
      },
    );
    const supplierCodes = new Map(parties.map(({ id, code }) => [id, code]));
    return {
      suppliers: parties.map((party) => ({
        id: party.code,
        name: party.name ?? "",
        isBlocked: !party.active,
        email: party.email,
        vatNumber: party["tax_identifier."]?.code,
        country: party["addresses."][0]?.["country."]?.code,
      })),
      prices: productSuppliers.flatMap((productSupplier) =>
        productSupplier["template."]["products."]
          .filter(({ id, active }) => active && id === (productSupplier.product ?? id))
          .flatMap(({ code = "", name }) =>
            productSupplier["prices."].map(({ quantity, unit_price }) => ({
              sku: code,
              description: name,
              supplier: supplierCodes.get(productSupplier.party) ?? "",
              unit: productSupplier["template."]["purchase_uom."]?.name ?? "",
              price: unit_price,
              currency: productSupplier["currency."].code,
              fromQuantity: quantity,
            })),
          ),
      ),
    };
  }

  async function runActions(id: string, ...actions: string[]): Promise<void> {
    for (const action of actions) await callMethod(`purchase.purchase.${action}`, [Number(id)]);
  }

  return {
    name: "Tryton",
    findSupplier,
    findPurchases: (reference) => searchPurchases(["reference", "=", reference]),
    readPurchase: async (id) => (await searchPurchases(["id", "=", Number(id)]))[0],
    createPurchase,
    confirmPurchase: (id) => runActions(id, "quote", "confirm"),
    // Both actions do nothing once the purchase is processing, which by default is immediate.
    cancelPurchase: (id) => runActions(id, "draft", "cancel"),
    removePurchase: (id) => runActions(id, "delete"),
    readCatalogue,
  };
};
