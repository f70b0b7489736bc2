import { createWorkerHandler } from "../../../lib/runtime/worker.ts";
import { createPolicySkills } from "./skills.ts";

export const handler = createWorkerHandler("policy", createPolicySkills);
