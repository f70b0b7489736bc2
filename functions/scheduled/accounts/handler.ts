import { withObservability } from "../../../lib/runtime/observability.ts";
import { syncUserPoolIfDue } from "./sync.ts";

export const handler = withObservability(syncUserPoolIfDue);
