// A model argues both sides of an objection. It has no tools, and its output is only displayed.
import {
  type Debate,
  DebateStatement,
  type DebateTask,
} from "../../../contracts/agents/contrarian.ts";
import { DECISION_TIERS } from "../../../contracts/governance/decision-tiers.ts";
import type { Prompt } from "../../../contracts/workspace/models.ts";
import type { Model } from "../../../lib/models/types.ts";

/** Increment `version` whenever any prompt text in this file changes. */
export const DEBATE_PROMPT: Prompt = {
  version: "contrarian-1",
  text:
    "You take one side in a short debate about a draft purchase order, for the people who will " +
    "decide on it. Use only the facts given, and never invent a price, supplier or need.",
};

const DEBATE_RULES =
  "In one short sentence each, give your best point that is not yet made as defends, and what is " +
  "right in the other side's case as concedes. Set yields if their case is now the stronger.";
const OBJECTION_INSTRUCTION = `Argue for the objection. ${DEBATE_RULES}`;
const DRAFT_INSTRUCTION = `Argue for the draft as it stands. ${DEBATE_RULES}`;

/**
 * Runs complete rounds until a side yields or fails to both defend and concede. `setPartialResult`
 * receives the debate after each round.
 */
export async function runDebate(
  task: DebateTask,
  model: Model,
  setPartialResult: (debate: Debate) => void,
): Promise<Debate> {
  const rounds: Debate["rounds"] = [];
  const requestSpeech = (
    instruction: string,
    transcript: unknown[],
  ): Promise<DebateStatement | undefined> =>
    model.ask({
      task: instruction,
      data: { facts: JSON.stringify(task), debate: JSON.stringify(transcript) },
      answer: DebateStatement,
    });
  setPartialResult({ rounds });
  while (rounds.length < DECISION_TIERS.tactical.rounds) {
    const objection = await requestSpeech(OBJECTION_INSTRUCTION, rounds);
    const draft = objection && (await requestSpeech(DRAFT_INSTRUCTION, [...rounds, { objection }]));
    if (!objection || !draft) break;
    rounds.push({ objection, draft });
    setPartialResult({ rounds });
    if (objection.yields || draft.yields) break;
  }
  return { rounds };
}
