import { withObservability } from "../../../lib/runtime/observability.ts";
import { handleRequest } from "./webhook.ts";

export const handler = withObservability(handleRequest);
