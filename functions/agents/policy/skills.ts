import { evaluatePolicy } from "../../../lib/purchasing/approval/policy.ts";
import type { SkillsFactory } from "../../../lib/runtime/skills.ts";

export const createPolicySkills: SkillsFactory<"policy"> = (stores) => ({
  "judge-draft": async (task, { envelope }) =>
    evaluatePolicy(
      task,
      await stores.loadSnapshot(envelope.constraints.bundle),
      await stores.loadWorkspaceWithLists(),
    ),
});
