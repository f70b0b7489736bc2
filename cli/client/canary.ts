import type { CanaryComparison } from "../../contracts/workspace/canary.ts";
import type { ApiClient } from "./server.ts";

export const NO_CANARY_MESSAGE = "No canary is running.";

export const fetchCanary = (server: ApiClient): Promise<{ running: CanaryComparison | null }> =>
  server.get("/workspace/canary");
