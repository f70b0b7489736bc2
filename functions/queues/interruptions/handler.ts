import { withObservability } from "../../../lib/runtime/observability.ts";
import { handleExecutionStatusChange } from "./interruption.ts";

export const handler = withObservability(handleExecutionStatusChange);
