// The contract of the research agent, and of the tool servers that it calls.
import * as z from "zod";
import { GROUNDED_POSTCONDITION } from "../governance/compliance.ts";
import type { ToolSpec } from "../governance/registry-spec.ts";
import { Name, Timestamp } from "../values.ts";
import { getRegistrySecretName } from "../workspace/secrets.ts";
import { Supplier, SupplierStatus } from "../workspace/tables.ts";
import type { AgentEntry, ServerEntry } from "./registry-entry.ts";

const SupplierCheckTask = z.strictObject({
  supplier: Name,
  /** A buyer's details of a new supplier, which are checked instead of those on file. */
  details: Supplier.optional(),
});
type SupplierCheckTask = z.infer<typeof SupplierCheckTask>;

/** The classification of a fact. A supplier's risk is computed from its signals alone. */
export const RiskSignal = z.enum([
  "approved",
  "registered",
  "clear",
  "background",
  "new",
  "unknown",
  "unconfirmed",
  "lapsed",
  "blocked",
  "failing",
  "closed",
  "invalid",
  "contradicted",
  "sanctioned",
]);
export type RiskSignal = z.infer<typeof RiskSignal>;

export const SupplierFact = z.strictObject({
  statement: z.string().max(2000),
  source: z.string().max(500),
  at: Timestamp,
  trust: z.enum(["high", "medium", "low"]),
  signal: RiskSignal.optional(),
});
export type SupplierFact = z.infer<typeof SupplierFact>;

export const SupplierRiskReport = z.strictObject({
  supplier: Name,
  /** The supplier's status. */
  standing: z.enum([...SupplierStatus.options, "unverified"]),
  /** Absent if the supplier could not be checked. */
  risk: z.enum(["low", "medium", "high"]).optional(),
  /** The names of the supplier's parent companies, which policy also screens. */
  parents: z.array(Name).max(10).optional(),
  /** Sorted by severity, worst first. */
  facts: z.array(SupplierFact).max(100),
});
export type SupplierRiskReport = z.infer<typeof SupplierRiskReport>;

/** One source's findings about a supplier, as cached in the facts store. */
export const SupplierEvidence = z.object({
  facts: z.array(SupplierFact.required()),
  /** The supplier's registered names, which are screened in addition to the name on file. */
  names: z.array(Name).optional(),
  parents: z.array(Name).optional(),
});
export type SupplierEvidence = z.infer<typeof SupplierEvidence>;

export const researchServers = {
  screening: {
    responsibility: "Screens names against the workspace's sanctions lists",
    timeoutSeconds: 25,
    concurrency: 20,
    reads: ["workspace", "lists"],
  },
  registries: {
    responsibility: "Looks companies up in GLEIF, VIES and Companies House",
    timeoutSeconds: 15,
    // Each research task makes up to three concurrent calls.
    concurrency: 60,
    reads: ["workspace"],
    secrets: [getRegistrySecretName("*")],
  },
  web: {
    responsibility: "Reads the text of a public web page",
    timeoutSeconds: 15,
    concurrency: 20,
    reads: [],
  },
} as const satisfies Record<string, ServerEntry>;

const READ_TOOL_DEFAULTS = { access: "read", right: "request", timeoutSeconds: 18 } as const;

export const researchTools = {
  screen_names: { ...READ_TOOL_DEFAULTS, server: "screening", timeoutSeconds: 28 },
  gleif_record: { ...READ_TOOL_DEFAULTS, server: "registries" },
  gleif_search: { ...READ_TOOL_DEFAULTS, server: "registries" },
  gleif_parents: { ...READ_TOOL_DEFAULTS, server: "registries" },
  vies_check: { ...READ_TOOL_DEFAULTS, server: "registries" },
  companies_house_record: { ...READ_TOOL_DEFAULTS, server: "registries" },
  companies_house_search: { ...READ_TOOL_DEFAULTS, server: "registries" },
  read_page: { ...READ_TOOL_DEFAULTS, server: "web" },
} as const satisfies Record<string, ToolSpec>;
export type ResearchTool = keyof typeof researchTools;

export const researchAgent = {
  responsibility: "Reports a supplier's standing and risk, with the source of each fact",
  owner: "lead",
  skills: {
    "check-supplier": {
      version: 1,
      input: SupplierCheckTask,
      output: SupplierRiskReport,
      right: "request",
      tools: Object.keys(researchTools),
      clauses: {
        sourced: {
          description: "a report rests on facts, each with its source",
          bound: 0.95,
          check: (_: SupplierCheckTask, { facts }: SupplierRiskReport) =>
            facts.length > 0 && facts.every(({ source }) => source !== ""),
        },
        founded: GROUNDED_POSTCONDITION,
      },
    },
  },
  edges: [],
  reads: ["workspace"],
  timeoutSeconds: 300,
  concurrency: 20,
  maxTaskUsage: { tokens: 10_000, toolCalls: 15, microdollars: 50_000 },
  fallback: "unverified",
} as const satisfies AgentEntry;
