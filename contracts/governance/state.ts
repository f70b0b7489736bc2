// The events and ledgers of governance. They are independent of procurement.
import * as z from "zod";
import type { StoredType } from "../storage/stored-type.ts";
import { FailedAttempt, Incident, ResumeState, Usage } from "./envelope.ts";

const Timestamp = z.iso.datetime();

export const DelegatedEvent = z.strictObject({
  type: z.literal("delegated"),
  task: z.string(),
  /** The skill and its subject. It is identical for every attempt at the same work. */
  key: z.string(),
  agent: z.string(),
  skill: z.string(),
  hops: z.array(z.string()),
  /** The task budget: the resources that this task may use. */
  slice: Usage,
  /** A digest of the worker's whole input. It is set on a handoff, but not on a retry. */
  state: z.string().optional(),
  /** The number of the job's re-plan that this task belongs to, if it calls an agent again. */
  replan: z.int().optional(),
  /** The date of the daily model spend against which the task's budget is reserved. */
  day: z.string().optional(),
});
export type DelegatedEvent = z.infer<typeof DelegatedEvent>;

export const ReturnedEvent = z.strictObject({
  type: z.literal("returned"),
  task: z.string(),
  agent: z.string(),
  outcome: z.enum(["result", "partial", "refusal", "failure"]),
  code: FailedAttempt.shape.code.optional(),
  message: z.string().optional(),
  /** Whether the reply satisfied its contract. Absent if there was no reply. */
  valid: z.boolean().optional(),
  latencyMs: z.int(),
  usage: Usage,
  /** The job's remaining budget. */
  left: Usage,
  needs: Usage.optional(),
  to: z.string().optional(),
  /** When to retry, after a `not-yet` refusal. */
  until: Timestamp.optional(),
  /** The worker's resume state for the next attempt. */
  memo: ResumeState.optional(),
  calls: z.array(z.string()).optional(),
  failed: z.array(z.string()).optional(),
  incidents: z.array(Incident).optional(),
  /** The postconditions that the result violated. */
  broken: z.array(z.string()).optional(),
  /** The result's executor is constrained, so a person must confirm the result. */
  unconfirmed: z.literal(true).optional(),
});
export type ReturnedEvent = z.infer<typeof ReturnedEvent>;

/** Why a job can't proceed. Without `until` or `switch`, only a person can resume it. */
export const Hold = z.strictObject({
  /** `stopped` is for a hard limit. */
  status: z.enum(["held", "stopped"]),
  code: z.string(),
  reason: z.string(),
  until: Timestamp.optional(),
  switch: z.string().optional(),
});
export type Hold = z.infer<typeof Hold>;

const notificationFields = { code: z.string(), message: z.string() };

export const GovernanceEvent = z.discriminatedUnion("type", [
  DelegatedEvent,
  ReturnedEvent,
  z.strictObject({ type: z.literal("warning"), ...notificationFields }),
  z.strictObject({ type: z.literal("alert"), ...notificationFields }),
]);
export type GovernanceEvent = z.infer<typeof GovernanceEvent>;
export type NotificationEvent = Extract<GovernanceEvent, { type: "warning" | "alert" }>;

export const Switch = z.strictObject({
  stopped: z.boolean(),
  reason: z.string(),
  by: z.string(),
  at: Timestamp,
});
export type Switch = z.infer<typeof Switch>;

/** By target: `system`, `agent:NAME` or `edge:FROM:TO`. */
export const Switches = z.record(z.string(), Switch);
export type Switches = z.infer<typeof Switches>;

export interface LedgerType<T> extends StoredType<T> {
  /** The value of a ledger that has never been written. */
  createEmpty(): T;
}

/** Access to ledgers: small shared records that are updated by compare-and-set. */
export interface Ledgers {
  read<T>(name: string, type: LedgerType<T>): Promise<T>;
  /** Applies `change` to the latest value, and retries if a concurrent write conflicts. */
  update<T>(name: string, type: LedgerType<T>, change: (value: T) => T): Promise<T>;
}
