import { withObservability } from "../../../lib/runtime/observability.ts";
import { refreshDueFeeds } from "./refresh.ts";

export const handler = withObservability(refreshDueFeeds);
