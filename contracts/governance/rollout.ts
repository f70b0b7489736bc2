// The `rollout` section of countersign.yaml.
import * as z from "zod";
import { IsoDate, Name } from "../values.ts";

/** In the order in which a cost centre passes through them. */
export const ROLLOUT_STAGES = ["shadow", "assisted", "limited", "general"] as const;

export const RolloutStage = z.string().toLowerCase().pipe(z.enum(ROLLOUT_STAGES));
export type RolloutStage = z.infer<typeof RolloutStage>;

export const Rollout = z.strictObject({
  /** The stage of any cost centre that is not in `costCentres`. */
  default: RolloutStage.default("general"),
  costCentres: z.record(Name, RolloutStage).default({}),
});
export type Rollout = z.infer<typeof Rollout>;

/** Returns a request's stage: the earliest stage of any of its `costCentres`. */
export function getRolloutStage(costCentres: readonly string[], rollout: Rollout): RolloutStage {
  const stages = costCentres.map((name) => rollout.costCentres[name] ?? rollout.default);
  return ROLLOUT_STAGES.find((stage) => stages.includes(stage)) ?? rollout.default;
}

/** `since` is the date on which the cost centre last entered `stage`. */
const CostCentreStage = z.object({
  costCentre: Name,
  stage: z.enum(ROLLOUT_STAGES),
  since: IsoDate,
});

/** Every cost centre's stage, as of entry `seq` of the workspace log. */
export const CostCentreStages = z.object({ seq: z.int(), centres: z.array(CostCentreStage) });
export type CostCentreStages = z.infer<typeof CostCentreStages>;

/** A criterion that a cost centre must meet before it leaves its stage. */
export const ExitCriterion = z.object({
  code: z.enum(["days", "right", "trajectories", "edits", "escapes", "reviewed"]),
  goal: z.string(),
  count: z.int(),
  of: z.int(),
  met: z.boolean(),
});
export type ExitCriterion = z.infer<typeof ExitCriterion>;

export const StageProgress = CostCentreStage.extend({
  next: z.enum(ROLLOUT_STAGES).optional(),
  /** Whether all `conditions` are met. Only a person moves a cost centre to the `next` stage. */
  ready: z.boolean(),
  conditions: z.array(ExitCriterion),
});
export type StageProgress = z.infer<typeof StageProgress>;
