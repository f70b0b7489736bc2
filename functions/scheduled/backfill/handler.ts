// Runs on a schedule, which also covers each deployment and each local start.
import { withObservability } from "../../../lib/runtime/observability.ts";
import { PROJECTIONS } from "./projections.ts";
import { runBackfill } from "./run-backfill.ts";

/** Time to finish a page of jobs and save the progress before the Lambda timeout. */
const TIMEOUT_MARGIN_MS = 30_000;

export const handler = withObservability((_: unknown, context) =>
  runBackfill(PROJECTIONS, () => context.getRemainingTimeInMillis() > TIMEOUT_MARGIN_MS),
);
