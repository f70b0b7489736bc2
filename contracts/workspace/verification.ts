// What `countersign verify --json` prints.
import * as z from "zod";
import { computeDigest } from "../digest.ts";
import { DEFAULT_FORMAT } from "../storage/stores.ts";
import { Digest, Timestamp } from "../values.ts";
import type { Settings } from "./workspace.ts";

const Count = z.int().nonnegative();
const Share = z.number().min(0).max(1);

/** A pass rate (`kept` out of `of`), with its 95% Wilson interval from `low` to `high`. */
export const PassRate = z.strictObject({
  name: z.string(),
  kept: Count,
  of: Count.min(1),
  rate: Share,
  low: Share,
  high: Share,
  /** The minimum pass rate. Absent if the rate is only reported. */
  bound: Share.optional(),
  /** `too-few` means that `rate` meets `bound`, but `low` is more than 0.05 below it. */
  result: z.enum(["passed", "failed", "too-few"]).optional(),
  /** With `too-few`, the sample size that would suffice at this rate. */
  needs: Count.optional(),
});
export type PassRate = z.infer<typeof PassRate>;

export const SuiteCost = z.strictObject({
  tokens: Count,
  microdollars: Count,
  medianMs: Count,
  p95Ms: Count,
});
export type SuiteCost = z.infer<typeof SuiteCost>;

export const SuiteResult = z.strictObject({
  name: z.string(),
  result: z.enum(["passed", "failed", "too-few", "not-run"]),
  rates: z.array(PassRate),
  cost: SuiteCost,
  /** Why the suite was not run, or had nothing to measure. */
  note: z.string().optional(),
});
export type SuiteResult = z.infer<typeof SuiteResult>;

/** The results for one workspace snapshot. */
export const Evaluation = z.strictObject({
  /** The id that the snapshot has once it is published. */
  bundle: Digest,
  /** See `computeModelsDigest`. */
  models: Digest,
  /** Each model's id and endpoint, by agent or `AGENT fallback`. Empty if only rules were measured. */
  measured: z.record(z.string(), z.string()),
  passed: z.boolean(),
  suites: z.array(SuiteResult),
  /** Each sequence of delegations that a case took, most frequent first. */
  trajectories: z.array(z.strictObject({ steps: z.string(), cases: Count, allowed: z.boolean() })),
  /** The failed cases. `says` describes the failure. */
  faults: z.array(z.strictObject({ case: z.string(), request: z.string(), says: z.string() })),
});
export type Evaluation = z.infer<typeof Evaluation>;

export const Verification = Evaluation.extend({
  format: z.literal(DEFAULT_FORMAT),
  at: Timestamp,
  seed: z.string(),
  /** The baseline snapshot's results, and the past requests for which its result differs. */
  against: Evaluation.extend({ differences: Evaluation.shape.faults }).optional(),
  /** Compares all agents with a single agent on the same cases. It does not affect `passed`. */
  singleAgent: z.strictObject({ model: z.string(), suites: z.array(SuiteResult) }).optional(),
});
export type Verification = z.infer<typeof Verification>;

/** Returns a digest that changes only with an agent's model, fallback or prompt. */
export const computeModelsDigest = ({ models = {} }: Settings): string => computeDigest(models);
