import { withObservability } from "../../../lib/runtime/observability.ts";
import { consumeClickQueue } from "./consumer.ts";

export const handler = withObservability(consumeClickQueue);
