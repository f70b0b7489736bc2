// Column definitions for each table, with the synonyms that people and other systems use.
import type { Column } from "./header.ts";

const splitNames = (list: string): string[] => list.split(", ");

export const SKU_COLUMN: Column = {
  field: "sku",
  synonyms: splitNames(
    "part number, item code, product code, article number, catalogue number, catalog number, " +
      "stock code, item number, product number, item id, product id, part, p/n, mpn, code",
  ),
};

export const DESCRIPTION_COLUMN: Column = {
  field: "description",
  synonyms: splitNames(
    "item description, product description, item name, product name, desc, product, item, " +
      "article, goods, service, details, name",
  ),
};

const SUPPLIER_COLUMN: Column = {
  field: "supplier",
  synonyms: splitNames(
    "supplier id, vendor id, supplier code, vendor code, vendor, supplier name, vendor name, preferred supplier, seller",
  ),
};

const COST_CENTRE_COLUMN: Column = {
  field: "costCentre",
  synonyms: splitNames(
    "cost centre id, cost centre code, cost code, cc, charge to, department, dept",
  ),
};

const UNIT_COLUMN: Column = {
  field: "unit",
  synonyms: splitNames("uom, unit of measure, order unit"),
};
const CURRENCY_COLUMN: Column = {
  field: "currency",
  synonyms: splitNames("currency code, ccy, curr, cur"),
  resembles: /currency/i,
};
const CATEGORY_COLUMN: Column = {
  field: "category",
  synonyms: splitNames("product category, commodity, product group"),
};
const EMAIL_COLUMN: Column = {
  field: "email",
  synonyms: splitNames("email address, mail, work email, order email, contact email"),
};

const TAX_COLUMN: Column = {
  field: "tax",
  kind: "percent",
  synonyms: splitNames(
    "tax rate, vat rate, gst rate, tax percent, vat percent, vat, gst, sales tax",
  ),
  resembles: /\b(vat|tax|gst)\b.*(%|rate|percent)/i,
};

const PRICE_SYNONYMS = splitNames(
  "unit price, price each, price per unit, net unit price, unit cost, cost each, cost per unit, net price, price",
);

export const PEOPLE_COLUMNS: Column[] = [
  {
    field: "id",
    required: true,
    synonyms: splitNames(
      "person id, employee id, user id, staff id, employee number, username, login",
    ),
  },
  {
    field: "name",
    required: true,
    synonyms: splitNames("full name, display name, employee name, employee, person"),
  },
  { ...EMAIL_COLUMN, required: true },
  { field: "roles", kind: "list", synonyms: ["role"], resembles: /\broles?\b/i },
  {
    field: "manager",
    synonyms: splitNames(
      "manager id, line manager, reports to, supervisor, manager email, manager name",
    ),
  },
  COST_CENTRE_COLUMN,
  { field: "deputy", synonyms: splitNames("deputy id, delegate, substitute") },
  { field: "awayFrom", kind: "date", synonyms: splitNames("absent from, leave from, out from") },
  {
    field: "awayUntil",
    kind: "date",
    synonyms: splitNames("away to, absent until, absent to, leave until, out until"),
  },
];

export const SUPPLIER_COLUMNS: Column[] = [
  {
    field: "id",
    required: true,
    synonyms: splitNames(
      "supplier id, vendor id, supplier code, vendor code, supplier number, vendor number, code",
    ),
  },
  {
    field: "name",
    required: true,
    synonyms: splitNames(
      "supplier name, vendor name, legal name, company name, supplier, vendor, company",
    ),
  },
  { field: "country", synonyms: ["country code"] },
  CURRENCY_COLUMN,
  EMAIL_COLUMN,
  {
    field: "status",
    synonyms: splitNames("supplier status, vendor status, approval status, standing"),
    blank: "new",
    resembles: /status|block|approv|active|hold\b|banned|suspend/i,
  },
  {
    field: "vatNumber",
    synonyms: splitNames("vat id, vat, vat registration number, tax id, tax number"),
  },
  { field: "lei", synonyms: ["legal entity identifier"] },
  { field: "website", synonyms: splitNames("url, web, homepage") },
  { field: "agent", synonyms: ["agent url"] },
  {
    field: "freight",
    kind: "money",
    synonyms: splitNames("freight charge, shipping, shipping cost, delivery charge, carriage"),
    resembles: /^(?!.*\b(free|paid)\b).*\b(freight|shipping|delivery) (cost|fee|price)/i,
  },
  {
    field: "freeFrom",
    kind: "money",
    synonyms: splitNames(
      "free freight from, freight free from, free shipping from, free delivery from, carriage paid from",
    ),
    resembles: /\bfree\b/i,
  },
];

export const CATALOGUE_COLUMNS: Column[] = [
  { ...SKU_COLUMN, required: true },
  { ...DESCRIPTION_COLUMN, required: true },
  { ...SUPPLIER_COLUMN, required: true },
  { field: "price", kind: "money", required: true, synonyms: [...PRICE_SYNONYMS, "cost"] },
  UNIT_COLUMN,
  CURRENCY_COLUMN,
  TAX_COLUMN,
  {
    field: "pack",
    kind: "number",
    synonyms: splitNames("pack size, pack quantity, pack qty, order multiple, multiple"),
  },
  {
    field: "minimum",
    kind: "number",
    synonyms: splitNames(
      "minimum quantity, minimum order quantity, minimum order, min order, min order qty, min quantity, min qty, moq, min",
    ),
  },
  {
    field: "fromQuantity",
    kind: "number",
    synonyms: splitNames(
      "from qty, quantity from, qty from, break quantity, quantity break, price break",
    ),
    resembles: /\b(break|tier)\b/i,
  },
  CATEGORY_COLUMN,
  {
    field: "validUntil",
    kind: "date",
    synonyms: splitNames(
      "valid to, valid through, price valid until, expires, expiry, expiry date",
    ),
    resembles: /\bexpir/i,
  },
];

export const BUDGET_COLUMNS: Column[] = [
  { ...COST_CENTRE_COLUMN, required: true },
  {
    field: "amount",
    kind: "money",
    required: true,
    synonyms: splitNames("budget, budget amount, limit"),
  },
  {
    field: "from",
    kind: "date",
    synonyms: splitNames("start, start date, from date, valid from, period start"),
  },
  {
    field: "until",
    kind: "date",
    synonyms: splitNames("to, end, end date, to date, through, valid until, valid to, period end"),
    resembles: /\b(year|period|quarter|month)\b/i,
  },
  {
    field: "spent",
    kind: "money",
    synonyms: splitNames("already spent, spent to date, used, actual, actuals"),
    resembles: /\bspen[dt]\b/i,
  },
  { field: "owner", synonyms: splitNames("budget owner, budget holder, holder") },
  CURRENCY_COLUMN,
];

export const REQUEST_COLUMNS: Column[] = [
  SKU_COLUMN,
  DESCRIPTION_COLUMN,
  {
    field: "quantity",
    kind: "quantity",
    synonyms: splitNames(
      "qty, order quantity, order qty, quantity ordered, quantity needed, qty needed, how many, count, pcs, units",
    ),
  },
  {
    field: "unitPrice",
    kind: "money",
    synonyms: [...PRICE_SYNONYMS, "each", "rate"],
    resembles: /^(?!.*\b(total|extended|line)\b).*\b(price|cost)\b/i,
  },
  UNIT_COLUMN,
  CURRENCY_COLUMN,
  SUPPLIER_COLUMN,
  COST_CENTRE_COLUMN,
  CATEGORY_COLUMN,
  TAX_COLUMN,
  {
    field: "discount",
    kind: "percent",
    synonyms: splitNames("discount rate, discount percent, disc"),
    resembles: /discount/i,
  },
  {
    field: "neededBy",
    kind: "date",
    synonyms: splitNames(
      "need by, need by date, needed by date, required by, date needed, delivery date, due date, due",
    ),
  },
  { field: "reason", synonyms: splitNames("justification, business justification, purpose") },
  { field: "singleSource", synonyms: splitNames("single source reason, sole source") },
];

/** A supplier's quote has none of our internal fields, and adds an `amount` per line. */
export const QUOTE_COLUMNS: Column[] = [
  ...REQUEST_COLUMNS.filter(
    ({ field }) => !["costCentre", "neededBy", "reason", "singleSource"].includes(field),
  ),
  {
    field: "amount",
    kind: "money",
    synonyms: splitNames(
      "line total, total, total price, net amount, net total, net, extended price, ext price, subtotal, value",
    ),
  },
];
