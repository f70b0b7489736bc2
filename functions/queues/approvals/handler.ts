import { withObservability } from "../../../lib/runtime/observability.ts";
import { consumeApprovalQueue } from "./consumer.ts";

export const handler = withObservability(consumeApprovalQueue);
