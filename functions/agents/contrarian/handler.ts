import { createAgentModelFactory } from "../../../lib/runtime/models.ts";
import { createWorkerHandler } from "../../../lib/runtime/worker.ts";
import { createContrarianSkills } from "./skills.ts";

export const handler = createWorkerHandler(
  "contrarian",
  createContrarianSkills,
  createAgentModelFactory("contrarian"),
);
