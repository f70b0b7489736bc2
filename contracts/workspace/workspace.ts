// The workspace: a company's settings (countersign.yaml), tables and sanctions lists.
import * as z from "zod";
import { Limits } from "../governance/limits.ts";
import { Rollout } from "../governance/rollout.ts";
import type { Clearance } from "../purchasing/screening.ts";
import {
  createTextSchema,
  Currency,
  IsoDate,
  Name,
  NonNegativeDecimal,
  PositiveDecimal,
  TaxRate,
} from "../values.ts";
import { ErpSettings } from "./erp.ts";
import {
  type EuroRate,
  type Feed,
  isOfficialList,
  type ListedParty,
  type ListVersion,
} from "./lists.ts";
import { AgentModels, ModelSpec } from "./models.ts";
import { ResearchSettings } from "./research-settings.ts";
import { SupplierAgents } from "./supplier-agents.ts";
import {
  type Budget,
  Country,
  Email,
  type Offer,
  type Person,
  Role,
  type Supplier,
} from "./tables.ts";

const isSupportedByIntl = (locale: string | undefined, timeZone?: string): boolean => {
  try {
    return Boolean(new Intl.DateTimeFormat(locale, { timeZone }));
  } catch {
    return false;
  }
};

/** An approval step, which applies when all of its conditions are true. */
export const ApprovalRule = z.strictObject({
  /** A role in people.csv, or `manager` (the requester's) or `budget-owner`. */
  role: Role,
  above: NonNegativeDecimal.optional(),
  category: Name.optional(),
  costCentre: Name.optional(),
  newSupplier: z.literal(true).optional(),
});
export type ApprovalRule = z.infer<typeof ApprovalRule>;

/** The name of an official list (case-insensitive), or of a file. */
const ListName = Name.overwrite((name) =>
  isOfficialList(name.toLowerCase()) ? name.toLowerCase() : name,
);

/** countersign.yaml */
export const Settings = z.strictObject({
  company: z.strictObject({
    name: Name,
    address: createTextSchema(500).optional(),
    country: Country.optional(),
    vatNumber: Name.optional(),
    lei: Name.optional(),
    /** The sender of all mail. */
    email: Email.optional(),
    timeZone: z
      .string()
      .refine(
        (timeZone) => isSupportedByIntl("en", timeZone),
        "must be a time zone such as Europe/Dublin",
      )
      .default("UTC"),
    locale: z
      .string()
      .refine((locale) => isSupportedByIntl(locale), "must be a locale such as en-IE")
      .optional(),
  }),
  currency: Currency,
  tax: TaxRate.default("0"),
  rates: z.record(Currency, PositiveDecimal).default({}),
  /** The source of rates for currencies that are not in `rates`. */
  dailyRates: z.string().toLowerCase().pipe(z.literal("ecb")).optional(),
  approvals: z.array(ApprovalRule).max(20).default([]),
  quotes: z.strictObject({ above: NonNegativeDecimal, minimum: z.int().min(1) }).optional(),
  sanctions: z.array(ListName).default([]),
  /** By official list: a date on which it legitimately lost over a tenth of its entries. */
  shrank: z.record(ListName, IsoDate).optional(),
  /** A base URL that serves the official lists and the ECB's file instead of their publishers. */
  mirror: ModelSpec.shape.url,
  research: ResearchSettings.prefault({}),
  supplierAgents: SupplierAgents.prefault({}),
  orders: z
    .strictObject({
      /** Defaults to the company's address. */
      shipTo: createTextSchema(500).optional(),
      paymentTerms: createTextSchema(200).optional(),
      /** Whether each order, and each change to it, is mailed to the supplier's address on file. */
      mailToSupplier: z.boolean().default(false),
    })
    .prefault({}),
  erp: ErpSettings.optional(),
  limits: Limits.prefault({}),
  rollout: Rollout.prefault({}),
  /** By agent. An agent without a model uses only its rules. */
  models: z.record(z.string(), AgentModels).optional(),
});
export type Settings = z.infer<typeof Settings> & {
  /** The daily rates, merged into the settings on read. Absent while they are stale. */
  euroRates?: EuroRate[];
};

/** Lists the feeds that the settings require countersign to download. */
export const listRequiredFeeds = ({ sanctions, dailyRates }: Settings): Feed[] => [
  ...new Set(sanctions.filter(isOfficialList)),
  ...(dailyRates ? [dailyRates] : []),
];

export interface SanctionsList extends ListVersion<ListedParty> {
  /** The list's age in days, if it was loaded for screening and is stale. */
  staleDays?: number;
}

/** A parsed and validated workspace directory. Publishing it creates a workspace snapshot. */
export interface Workspace {
  settings: Settings;
  /** The source text of countersign.yaml, including comments. */
  yaml: string;
  people: Person[];
  suppliers: Supplier[];
  catalogue: Offer[];
  budgets: Budget[];
  /** One for each name in `sanctions`. */
  lists: SanctionsList[];
  /** The directory's copy of the ECB's rates, if `dailyRates` is set. */
  ecb?: ListVersion<EuroRate>;
  /** Cleared sanctions hits. They are merged in for screening, and are never part of a snapshot. */
  clearances?: Clearance[];
}
