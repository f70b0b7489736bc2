import { createWorkerHandler } from "../../../lib/runtime/worker.ts";
import { readInbox } from "../../../lib/stores/inbox.ts";
import { createOrderSkills } from "./skills.ts";

export const handler = createWorkerHandler("order", (stores) =>
  createOrderSkills({ ...stores, readInbox }),
);
