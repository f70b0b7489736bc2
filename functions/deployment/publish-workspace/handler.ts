import { withObservability } from "../../../lib/runtime/observability.ts";
import { publishDeployedWorkspace } from "./publish.ts";

export const handler = withObservability(publishDeployedWorkspace);
