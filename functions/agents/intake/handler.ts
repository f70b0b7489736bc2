import { createAgentModelFactory } from "../../../lib/runtime/models.ts";
import { createWorkerHandler } from "../../../lib/runtime/worker.ts";
import { createIntakeSkills } from "./skills.ts";

export const handler = createWorkerHandler(
  "intake",
  createIntakeSkills,
  createAgentModelFactory("intake"),
);
