// The postconditions that agents declare beyond their schemas, and the record of their compliance.
import * as z from "zod";
import { ProfilesV1 } from "../storage/format-1/governance.ts";
import { defineStoredType } from "../storage/stored-type.ts";
import type { LedgerType } from "./state.ts";

/** A condition on a skill's results that is met only with some probability. */
export interface Postcondition<Input = never, Output = never> {
  description: string;
  /** The minimum pass rate, from 0 to 1. */
  bound: number;
  /** `isGrounded` is false if trusted code discarded part of the model's output. */
  check: (input: Input, output: Output, isGrounded: boolean) => boolean;
}

/** The postcondition of every skill that may call a model. */
export const GROUNDED_POSTCONDITION: Postcondition<unknown, unknown> = {
  description: "its model's answers are well formed, and borne out by their sources",
  bound: 0.95,
  check: (_input, _output, isGrounded) => isGrounded,
};

/** The executor name for a result that used no model. A model's is the name of its circuit. */
export const RULES_EXECUTOR = "rules";

/** The number of calls in one measurement window. */
export const COMPLIANCE_WINDOW_SIZE = 20;

/** In ascending order of severity. */
export const ComplianceLevel = z.enum(["ok", "warn", "constrain", "stop"]);
export type ComplianceLevel = z.infer<typeof ComplianceLevel>;

/** The number of violations, by postcondition name. */
const ViolationCounts = z.record(z.string(), z.int());

/** The compliance record of one executor (the rules, or one model) of an agent. */
export const ComplianceProfile = z.object({
  level: ComplianceLevel,
  /** When `level` last changed. The profile is reset if an owner sets the agent's switch later. */
  at: z.string(),
  /** The number of calls in the current window. `breaches` counts its violations. */
  calls: z.int(),
  breaches: ViolationCounts,
  /** The violations in the last two complete windows, newest first. */
  windows: z.array(ViolationCounts),
  /** The most recently counted task ids, so that a retried turn counts no task twice. */
  tasks: z.array(z.string()),
  /** The task whose result raised `level`. */
  worsenedBy: z.string().optional(),
});
export type ComplianceProfile = z.infer<typeof ComplianceProfile>;

/** Profiles by agent, and then by executor. */
export type ComplianceProfiles = Record<string, Record<string, ComplianceProfile>>;
export const ComplianceProfiles: LedgerType<ComplianceProfiles> = {
  ...defineStoredType("compliance ledger", ProfilesV1).bindTo<ComplianceProfiles>(),
  createEmpty: () => ({}),
};

export const COMPLIANCE_LEDGER = "compliance";
