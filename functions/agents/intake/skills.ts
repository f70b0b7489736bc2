import type { SkillsFactory } from "../../../lib/runtime/skills.ts";
import { PROMPT } from "./prompt.ts";
import { parseRequestByRules, resolveRequest } from "./read-request.ts";

export const createIntakeSkills: SkillsFactory<"intake"> = (records, createModel) => ({
  async "read-request"(task, taskContext) {
    const workspace = await records.loadSnapshot(taskContext.envelope.constraints.bundle);
    const model = createModel?.(taskContext, workspace, PROMPT);
    const parsedRequest = await parseRequestByRules(task, workspace);
    if (!model) return resolveRequest(parsedRequest);
    const { resolveRequestWithModel } = await import("./model-parsing.ts");
    return resolveRequestWithModel(parsedRequest, model, (result) =>
      taskContext.setPartialResult(result),
    );
  },
});
