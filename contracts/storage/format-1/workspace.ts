// Format 1 of workspace bundles and the workspace log. Frozen.
import * as z from "zod";
import { LimitNameV1 } from "./governance.ts";
import { EditionV1 } from "./lists.ts";
import { ErpSettingsV1 } from "./orders.ts";
import {
  boolean,
  number,
  optionalNumber,
  optionalString,
  optionalTrue,
  string,
  strings,
} from "./primitives.ts";
import { SupplierV1 } from "./suppliers.ts";

export const RolloutStageV1 = z.lazy(() => z.enum(["shadow", "assisted", "limited", "general"]));

export const ModelSpecV1 = z.lazy(() =>
  z.object({
    provider: z.enum(["bedrock", "openai-compatible"]),
    id: string,
    url: optionalString,
    price: z.object({ input: number, output: number }),
  }),
);

export const RegistrySettingV1 = z.lazy(() => z.union([boolean, string]));

export const SettingsV1 = z.lazy(() =>
  z.object({
    company: z.object({
      name: string,
      address: optionalString,
      country: optionalString,
      vatNumber: optionalString,
      lei: optionalString,
      email: optionalString,
      timeZone: string,
      locale: optionalString,
    }),
    currency: string,
    tax: string,
    rates: z.record(string, string),
    dailyRates: z.literal("ecb").optional(),
    approvals: z.array(
      z.object({
        role: string,
        above: optionalString,
        category: optionalString,
        costCentre: optionalString,
        newSupplier: optionalTrue,
      }),
    ),
    quotes: z.object({ above: string, minimum: number }).optional(),
    sanctions: strings,
    shrank: z.record(string, string).optional(),
    mirror: optionalString,
    research: z.object({
      gleif: RegistrySettingV1.optional(),
      vies: RegistrySettingV1.optional(),
      companiesHouse: RegistrySettingV1.optional(),
    }),
    supplierAgents: z.object({
      timeoutSeconds: number,
      cards: z.array(z.object({ id: string, version: string, key: string, skill: string })),
    }),
    orders: z.object({
      shipTo: optionalString,
      paymentTerms: optionalString,
      mailToSupplier: boolean,
    }),
    erp: ErpSettingsV1.optional(),
    limits: z.record(LimitNameV1.unwrap(), z.object({ hard: number, target: optionalNumber })),
    rollout: z.object({ default: RolloutStageV1, costCentres: z.record(string, RolloutStageV1) }),
    models: z
      .record(
        string,
        z.object({
          model: ModelSpecV1,
          fallback: ModelSpecV1.optional(),
          prompt: z.object({ version: string, text: string }).optional(),
        }),
      )
      .optional(),
  }),
);

export const PersonV1 = z.lazy(() =>
  z.object({
    id: string,
    name: string,
    email: string,
    roles: strings,
    manager: optionalString,
    costCentre: optionalString,
    deputy: optionalString,
    awayFrom: optionalString,
    awayUntil: optionalString,
  }),
);

export const OfferV1 = z.lazy(() =>
  z.object({
    sku: string,
    description: string,
    supplier: string,
    unit: string,
    price: string,
    currency: optionalString,
    tax: optionalString,
    pack: optionalString,
    minimum: optionalString,
    fromQuantity: optionalString,
    category: optionalString,
    validUntil: optionalString,
  }),
);

export const BudgetV1 = z.lazy(() =>
  z.object({
    costCentre: string,
    from: optionalString,
    until: optionalString,
    amount: string,
    spent: string,
    owner: optionalString,
  }),
);

export const BundleV1 = z.lazy(() =>
  z.object({
    settings: SettingsV1,
    yaml: string,
    people: z.array(PersonV1),
    suppliers: z.array(SupplierV1),
    catalogue: z.array(OfferV1),
    budgets: z.array(BudgetV1),
    lists: z.array(EditionV1),
    ecb: EditionV1.optional(),
  }),
);

export const LogEntryV1 = z.lazy(() =>
  z.object({
    seq: number,
    kind: z.enum(["published", "proposed", "declined"]),
    by: string,
    at: string,
    reason: string,
    files: z.array(z.object({ file: string, added: number, changed: number, removed: number })),
    change: optionalNumber,
    decidedBy: optionalString,
    comment: optionalString,
    share: optionalNumber,
    promotes: optionalNumber,
    undoes: optionalNumber,
    verified: z.object({ at: string, models: string }).optional(),
    version: number,
    bundle: string,
    pending: z.array(number),
    deployed: number,
    undoable: number,
    canary: z
      .object({ version: number, at: string, share: number, bundle: string, salt: string })
      .optional(),
    pairings: strings.optional(),
    replaced: optionalString,
    proposed: optionalString,
    email: optionalString,
  }),
);

export const LogCursorV1 = z.lazy(() => z.object({ upTo: number }));

export const AccountRoundV1 = z.lazy(() =>
  z.object({ pool: string, bundle: string, at: number, uninvited: number, faults: strings }),
);
