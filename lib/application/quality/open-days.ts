// Reads the days that no stored total includes yet.
import type { JobMetrics } from "../../../contracts/job/job-metrics.ts";
import { findNextFinishDate, iterateJobsFinishedOn } from "../../stores/summaries.ts";

/** Lists the measures of the jobs that finished after `lastClosedDay`, through `until` if set. */
export async function listMeasuresAfter(
  lastClosedDay: string,
  until?: string,
): Promise<JobMetrics[]> {
  const jobs: JobMetrics[] = [];
  let day = await findNextFinishDate(lastClosedDay);
  for (; day && day <= (until ?? day); day = await findNextFinishDate(day))
    for await (const { measures } of iterateJobsFinishedOn(day)) jobs.push(measures);
  return jobs;
}
