// The rows of a workspace's tables.
import * as z from "zod";
import {
  createTextSchema,
  Currency,
  IsoDate,
  Name,
  NonNegativeDecimal,
  PositiveDecimal,
  TaxRate,
} from "../values.ts";

export const Email = z.email("must be an e-mail address").toLowerCase();
export const Country = z
  .string()
  .toUpperCase()
  .regex(/^[A-Z]{2}$/, "must be a two-letter country code such as IE");

/** `buyer`, `finance`, `owner`, `lead` and `auditor` grant rights. Other roles only sign steps. */
export const Role = createTextSchema(60).toLowerCase();

/** A row of people.csv. */
export const Person = z.strictObject({
  id: Name,
  name: Name,
  email: Email,
  roles: z.array(Role).default([]),
  manager: Name.optional(),
  costCentre: Name.optional(),
  deputy: Name.optional(),
  awayFrom: IsoDate.optional(),
  awayUntil: IsoDate.optional(),
});
export type Person = z.infer<typeof Person>;

export const SupplierStatus = z.enum(["approved", "preferred", "new", "blocked"]);

/** A row of suppliers.csv. */
export const Supplier = z.strictObject({
  id: Name,
  name: Name,
  country: Country.optional(),
  currency: Currency.optional(),
  email: Email.optional(),
  status: SupplierStatus.default("approved"),
  vatNumber: Name.optional(),
  lei: Name.optional(),
  website: createTextSchema(500).optional(),
  agent: createTextSchema(500).optional(),
  /** Added to each order in the supplier's currency whose goods total less than `freeFrom`. */
  freight: NonNegativeDecimal.optional(),
  freeFrom: NonNegativeDecimal.optional(),
});
export type Supplier = z.infer<typeof Supplier>;

/** A row of catalogue.csv: one supplier's price for an item, valid from `fromQuantity` upwards. */
export const Offer = z.strictObject({
  sku: Name,
  description: createTextSchema(1000),
  supplier: Name,
  unit: createTextSchema(40).default("each"),
  price: NonNegativeDecimal,
  /** Defaults to the supplier's currency, and then to the company's. */
  currency: Currency.optional(),
  tax: TaxRate.optional(),
  pack: PositiveDecimal.optional(),
  minimum: PositiveDecimal.optional(),
  fromQuantity: NonNegativeDecimal.optional(),
  category: Name.optional(),
  validUntil: IsoDate.optional(),
});
export type Offer = z.infer<typeof Offer>;

/** A row of budgets.csv. Without `from` and `until`, it applies on every date. */
export const Budget = z.strictObject({
  costCentre: Name,
  from: IsoDate.optional(),
  until: IsoDate.optional(),
  amount: NonNegativeDecimal,
  spent: NonNegativeDecimal.default("0"),
  owner: Name.optional(),
});
export type Budget = z.infer<typeof Budget>;

export const TABLE_NAMES = ["people", "suppliers", "catalogue", "budgets"] as const;
export type TableName = (typeof TABLE_NAMES)[number];
