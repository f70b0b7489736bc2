// Each closed day's totals. Each segment has its own partition, so a period is one short query.
import type { DayTotals, Period, TotalsSegment } from "../../contracts/purchasing/totals.ts";
import { DayTotalsV1 } from "../../contracts/storage/format-1/reviews.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { isNewOr, putRow, queryAllRows } from "./table.ts";

const storedTotals = defineStoredType("daily totals", DayTotalsV1).bindTo<DayTotals>();

/**
 * Jobs and reviews are counted at different times,
 * so each has its own row. A count never decreases.
 */
export async function writeTotals(
  segment: TotalsSegment,
  countField: "jobs" | "reviewed",
  dayTotals: DayTotals,
): Promise<void> {
  const key = `${dayTotals.day}/${dayTotals.stage}/${countField}`;
  const count = dayTotals.totals[countField];
  // JSON text is read much faster than a DynamoDB map with hundreds of buckets.
  const json = JSON.stringify(storedTotals.write(dayTotals));
  const item = { format: storedTotals.format, shelf: `totals/${segment}`, key, count, json };
  await putRow("reviews", item, isNewOr("count", "<=", count));
}

/** Two results with the same day and stage must be added. Days without jobs are omitted. */
export async function readTotals(
  segment: TotalsSegment,
  { from, until }: Period,
): Promise<DayTotals[]> {
  const rows = await queryAllRows("reviews", `totals/${segment}`, { sort: [">=", from] });
  return rows
    .map(({ json, format }) => storedTotals.read(JSON.parse(String(json)), format))
    .filter(({ day }) => day <= until);
}
