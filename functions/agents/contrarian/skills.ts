import type { SkillsFactory } from "../../../lib/runtime/skills.ts";
import { DEBATE_PROMPT, runDebate } from "./debate.ts";
import { selectStrongestObjection } from "./objections.ts";
import { proposeAlternatives } from "./proposal.ts";
import { findHistoryObjections } from "./purchase-history.ts";
import { findSavingsObjections } from "./savings.ts";

export const createContrarianSkills: SkillsFactory<"contrarian"> = (records, models) => ({
  "challenge-draft": async (task, { envelope }) => {
    const snapshot = await records.loadSnapshot(envelope.constraints.bundle);
    // Alternatives come from the request alone, so that the draft's choices cannot bias them.
    const alternatives = proposeAlternatives(
      task.request,
      task.day,
      snapshot,
      await records.loadCurrentWorkspace(),
    );
    return selectStrongestObjection([
      ...findSavingsObjections(alternatives, task, snapshot),
      ...findHistoryObjections(task, snapshot.settings),
    ]);
  },
  "argue-objection": async (task, taskContext) => {
    const snapshot = await records.loadSnapshot(taskContext.envelope.constraints.bundle);
    const model = models?.(taskContext, snapshot, DEBATE_PROMPT);
    return model ? runDebate(task, model, taskContext.setPartialResult) : { rounds: [] };
  },
});
