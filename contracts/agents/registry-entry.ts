import type { AgentSpec } from "../governance/registry-spec.ts";
import type { StoreName } from "../storage/stores.ts";

/** Everyone in people.csv has `request`. Only signing a draft grants `order`. */
export type Right = "request" | "order";

/** What a function's IAM role may read, in addition to the stores that it writes. */
interface ReadGrants {
  reads: readonly StoreName[];
  /** Secret names. A name may end in `/*`. */
  secrets?: readonly string[];
}

/** An agent's entry in the registry. */
export interface AgentEntry extends AgentSpec, ReadGrants {
  reads: readonly StoreName[];
  fallback:
    | "resume"
    | "ask-requester"
    | "unverified"
    | "catalogue-price"
    | "not-challenged"
    | "hold";
}

/** An MCP server's entry in the registry. Its code is in `functions/tools/<name>`. */
export interface ServerEntry extends ReadGrants {
  responsibility: string;
  timeoutSeconds: number;
  concurrency: number;
}
