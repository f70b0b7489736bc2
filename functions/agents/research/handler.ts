import { createAgentModelFactory } from "../../../lib/runtime/models.ts";
import { createWorkerHandler } from "../../../lib/runtime/worker.ts";
import { readCachedEvidence, writeCachedEvidence } from "../../../lib/stores/facts.ts";
import { createResearchSkills } from "./skills.ts";

export const handler = createWorkerHandler(
  "research",
  (records, models) =>
    createResearchSkills(records, models, {
      getEvidence: readCachedEvidence,
      saveEvidence: writeCachedEvidence,
    }),
  createAgentModelFactory("research"),
);
