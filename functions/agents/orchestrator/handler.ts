import { withObservability } from "../../../lib/runtime/observability.ts";
import { handleTurn } from "./turn.ts";

export const handler = withObservability(handleTurn);
