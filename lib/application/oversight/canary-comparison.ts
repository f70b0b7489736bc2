// Compares the canary's jobs with the baseline's.
// Closed days use stored totals, so only open days read jobs.
import { toSnapshotLabel } from "../../../contracts/job/job-metrics.ts";
import type { PeriodFigures } from "../../../contracts/purchasing/totals.ts";
import type { CanaryComparison } from "../../../contracts/workspace/canary.ts";
import { createCurrentContext } from "../../purchasing/request/selectors.ts";
import { readClosedDays } from "../../stores/reviews.ts";
import { readTotals } from "../../stores/totals.ts";
import { iterateLogEntriesAfter, requireLastLogEntry } from "../../stores/workspace-log.ts";
import { addDays } from "../../values/calendar.ts";
import type { Caller } from "../caller.ts";
import { listMeasuresAfter } from "../quality/open-days.ts";
import { addTotals, computeFigures, toJobTotals } from "../quality/totals.ts";
import { requirePublishedVersion } from "../workspace/versions.ts";
import { requireOversight } from "./reviews.ts";

/** Each publication during a canary creates a new snapshot for both the canary and the baseline. */
async function listSnapshotLabels(
  version: number,
): Promise<Record<"canary" | "rest", Set<string>>> {
  const labels = { canary: new Set<string>(), rest: new Set<string>() };
  for await (const { bundle, canary } of iterateLogEntriesAfter(version - 1)) {
    if (canary?.version !== version) break;
    labels.canary.add(toSnapshotLabel(canary.bundle));
    labels.rest.add(toSnapshotLabel(bundle));
  }
  return labels;
}

/** Returns undefined if no canary is running. */
export async function compareCanary(caller: Caller): Promise<CanaryComparison | undefined> {
  requireOversight(caller);
  const { canary: activeCanary } = await requireLastLogEntry();
  if (!activeCanary) return undefined;
  const { version, at, share } = activeCanary;
  const from = createCurrentContext(at, caller.workspace).today;
  const { through = "" } = (await readClosedDays()) ?? {};
  const lastClosedDay = through < from ? addDays(from, -1) : through;
  const [{ by, reason }, snapshotLabels, openDayJobs] = await Promise.all([
    requirePublishedVersion(version),
    listSnapshotLabels(version),
    listMeasuresAfter(lastClosedDay),
  ]);

  async function computeGroupFigures(labels: Set<string>): Promise<PeriodFigures> {
    const days = await Promise.all(
      [...labels].map((bundle) => readTotals(`bundle/${bundle}`, { from, until: lastClosedDay })),
    );
    const totals = addTotals([
      ...days.flat().map((day) => day.totals),
      ...openDayJobs.filter(({ bundle }) => labels.has(bundle)).map(toJobTotals),
    ]);
    return { from, until: caller.today, ...computeFigures(totals) };
  }
  const [canary, baseline] = await Promise.all([
    computeGroupFigures(snapshotLabels.canary),
    computeGroupFigures(snapshotLabels.rest),
  ]);
  return { version, at, share, by, reason, canary, rest: baseline };
}
