import { withObservability } from "../../../lib/runtime/observability.ts";
import { runHourlyReview } from "./run-reviews.ts";

export const handler = withObservability(runHourlyReview);
