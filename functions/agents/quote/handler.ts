import { ClientCredentials } from "../../../contracts/workspace/supplier-agents.ts";
import { createWorkerHandler } from "../../../lib/runtime/worker.ts";
import { readSecret } from "../../../lib/stores/secrets.ts";
import { createQuoteSkills } from "./skills.ts";

export const handler = createWorkerHandler(
  "quote",
  createQuoteSkills((name) => readSecret(name, ClientCredentials)),
);
