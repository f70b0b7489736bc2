// Format 1 of task events, switches and the governance ledgers. Frozen.
import * as z from "zod";
import {
  boolean,
  number,
  numbersByKey,
  optionalNumber,
  optionalString,
  optionalTrue,
  string,
  strings,
} from "./primitives.ts";

export const UsageV1 = z.lazy(() =>
  z.object({
    tokens: optionalNumber,
    toolCalls: optionalNumber,
    a2aTasks: optionalNumber,
    microdollars: optionalNumber,
    milliseconds: optionalNumber,
  }),
);

export const IncidentV1 = z.lazy(() =>
  z.object({ tool: string, response: z.enum(["warn", "constrain", "stop"]) }),
);

export const LimitNameV1 = z.lazy(() =>
  z.enum([
    "tokens",
    "toolCalls",
    "toolCallsPerTask",
    "workingHours",
    "a2aTasks",
    "spend",
    "spendPerDay",
    "spendPerPersonPerDay",
    "depth",
    "handoffsInChain",
    "handoffsInPair",
    "replans",
  ]),
);

export const HoldV1 = z.lazy(() =>
  z.object({
    status: z.enum(["held", "stopped"]),
    code: string,
    reason: string,
    until: optionalString,
    switch: optionalString,
  }),
);

export const WorkEventV1 = z.lazy(() =>
  z.discriminatedUnion("type", [
    z.object({
      type: z.literal("delegated"),
      task: string,
      key: string,
      agent: string,
      skill: string,
      hops: strings,
      slice: UsageV1,
      state: optionalString,
      replan: optionalNumber,
      day: optionalString,
    }),
    z.object({
      type: z.literal("returned"),
      task: string,
      agent: string,
      outcome: z.enum(["result", "partial", "refusal", "failure"]),
      code: z
        .enum([
          "bad-input",
          "unsupported-version",
          "forbidden",
          "declined",
          "turned-down",
          "contained",
          "limit-reached",
          "needs-budget",
          "not-yet",
          "handed-back",
          "referred",
          "dependency-down",
          "switched-off",
          "cancelled",
          "expired",
          "error",
          "timeout",
          "invalid-reply",
          "throttled",
          "lost",
        ])
        .optional(),
      message: optionalString,
      valid: boolean.optional(),
      latencyMs: number,
      usage: UsageV1,
      left: UsageV1,
      needs: UsageV1.optional(),
      to: optionalString,
      until: optionalString,
      memo: optionalString,
      calls: strings.optional(),
      failed: strings.optional(),
      incidents: z.array(IncidentV1).optional(),
      broken: strings.optional(),
      unconfirmed: optionalTrue,
    }),
    z.object({ type: z.literal("warning"), code: string, message: string }),
    z.object({ type: z.literal("alert"), code: string, message: string }),
  ]),
);

export const SwitchV1 = z.lazy(() =>
  z.object({ stopped: boolean, reason: string, by: string, at: string }),
);

export const SwitchesV1 = z.lazy(() => z.record(string, SwitchV1));

export const CircuitsV1 = z.lazy(() =>
  z.record(
    string,
    z.object({
      failures: z.array(z.object({ task: string, at: string })),
      open: z
        .object({ by: string, agent: string, probeAt: string, probe: optionalString })
        .optional(),
    }),
  ),
);

export const ViolationLogV1 = z.lazy(() =>
  z.record(string, z.array(IncidentV1.unwrap().extend({ task: string, at: string }))),
);

export const ProfileV1 = z.lazy(() =>
  z.object({
    level: z.enum(["ok", "warn", "constrain", "stop"]),
    at: string,
    calls: number,
    breaches: numbersByKey,
    windows: z.array(numbersByKey),
    tasks: strings,
    worsenedBy: optionalString,
  }),
);

export const ProfilesV1 = z.lazy(() => z.record(string, z.record(string, ProfileV1)));

export const SpendShareV1 = z.lazy(() => z.object({ person: string, microdollars: number }));

export const DailySpendV1 = z.lazy(() =>
  z.object({
    spent: z.array(SpendShareV1),
    holds: z.record(string, SpendShareV1),
    told: z.record(string, string),
  }),
);
