// Figures over closed days.
// They read stored totals, never jobs, so latency does not grow with the job count.
import * as z from "zod";
import { RolloutStage, type StageProgress } from "../../../contracts/governance/rollout.ts";
import { InvalidInputError, parseInput } from "../../../contracts/invalid-input.ts";
import { toSnapshotLabel } from "../../../contracts/job/job-metrics.ts";
import type { QualityReport } from "../../../contracts/job/reviews.ts";
import {
  Period,
  type PeriodFigures,
  type TotalsSegment,
} from "../../../contracts/purchasing/totals.ts";
import { Name } from "../../../contracts/values.ts";
import { getWorkspaceIndex } from "../../purchasing/workspace/workspace-index.ts";
import { readClosedDays, readRolloutStages } from "../../stores/reviews.ts";
import { readTotals } from "../../stores/totals.ts";
import type { Caller } from "../caller.ts";
import { getLastClosableDay } from "../quality/periods.ts";
import { computeStageProgress, getEvaluationPeriod } from "../quality/progress.ts";
import { computeQuality, getQualityPeriod } from "../quality/quality.ts";
import { replayStageChanges } from "../quality/stages.ts";
import { computePeriodFigures } from "../quality/totals.ts";
import { requireOversight } from "./reviews.ts";

const FiguresQuery = z.strictObject({
  ...Period.partial().shape,
  costCentre: Name.optional(),
  bundle: z
    .string()
    .regex(/^[\da-f]{12}/, "must be at least the first 12 characters of a bundle's digest")
    .optional(),
  stage: RolloutStage.optional(),
});

/** Checks the caller's role, and returns the last day that figures can cover. */
async function getLastClosedDay(caller: Caller): Promise<string> {
  requireOversight(caller);
  return (await readClosedDays())?.through ?? getLastClosableDay(caller);
}

function selectSlice(
  { costCentre, bundle }: z.infer<typeof FiguresQuery>,
  { workspace }: Caller,
): TotalsSegment {
  if (costCentre && bundle) throw new InvalidInputError("Give costCentre or bundle, and not both.");
  if (costCentre) return `costCentre/${getWorkspaceIndex(workspace).resolveCostCentre(costCentre)}`;
  return bundle ? `bundle/${toSnapshotLabel(bundle)}` : "all";
}

/** Returns the figures of the jobs that `query` selects: by default, all jobs over five weeks. */
export async function getFigures(caller: Caller, query: unknown = {}): Promise<PeriodFigures> {
  const lastClosedDay = await getLastClosedDay(caller);
  const filter = parseInput(FiguresQuery, query, "The query");
  const until = filter.until && filter.until < lastClosedDay ? filter.until : lastClosedDay;
  const period = { from: filter.from ?? getQualityPeriod(until).from, until };
  if (filter.until && period.from > filter.until)
    throw new InvalidInputError("from is after until.");
  const days = await readTotals(selectSlice(filter, caller), period);
  return computePeriodFigures(
    days.filter(({ stage }) => stage === (filter.stage ?? stage)),
    period,
  );
}

/** Returns the quality figures for the five weeks through the last closed day. */
export async function getQuality(caller: Caller): Promise<QualityReport> {
  const until = await getLastClosedDay(caller);
  return computeQuality(await readTotals("all", getQualityPeriod(until)), until);
}

/** Lists each cost centre's rollout stage, and its progress towards the next stage. */
export async function listRolloutProgress(caller: Caller): Promise<StageProgress[]> {
  const until = await getLastClosedDay(caller);
  const { centres } = await replayStageChanges(await readRolloutStages());
  const progress = centres.map(async (centre) => {
    const period = getEvaluationPeriod(centre, until);
    const days = period ? await readTotals(`costCentre/${centre.costCentre}`, period) : [];
    return computeStageProgress(centre, days, until);
  });
  return Promise.all(progress);
}
