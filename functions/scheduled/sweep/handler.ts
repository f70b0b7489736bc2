import { withObservability } from "../../../lib/runtime/observability.ts";
import { runSweep } from "./sweep.ts";

export const handler = withObservability(runSweep);
