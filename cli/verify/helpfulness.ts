// Checks that a model did what the rules could not. A question or an empty debate is never wrong,
// so correctness alone would pass a model that does nothing.
import type { AgentName } from "../../contracts/agents/agent-registry.ts";
import { toWordSet } from "../../functions/agents/intake/extraction.ts";
import { listMismatches } from "./expected-result.ts";
import { hasQuestions } from "./grading.ts";
import type { TextLine } from "./request-generators.ts";
import type { CaseRun } from "./runs.ts";

/** Returns what the model failed to do, or undefined if the case gave it no chance to help. */
type HelpfulnessCheck = (run: CaseRun) => string[] | undefined;

/**
 * Matches the id of a question about a line that the model extracted with certainty, unless it asks
 * for the quantity.
 */
const EXTRACTED_LINE_QUESTION_ID = /^line-\w{8}-1-(?!quantity)/;

/** Whether `question` lists this line and no other. The description may be partly reworded. */
function isLineConfirmation(question: string, { quantity, description }: TextLine): boolean {
  const [, count, item = ""] = /\? (\S+) × (.*)/s.exec(question) ?? [];
  const expectedWords = toWordSet(description);
  const isOnlyLine = item.split(";").length <= description.split(";").length;
  return (
    count === quantity &&
    isOnlyLine &&
    toWordSet(item).intersection(expectedWords).size >= expectedWords.size / 2
  );
}

/**
 * Passes if the text's single line is drafted, offered for confirmation,
 * or has a follow-up question.
 */
const checkIntakeHelp: HelpfulnessCheck = (run) => {
  const { stated: textLine, expected, events, view } = run;
  if (!textLine) return undefined;
  const request = events.find((event) => event.type === "understood")?.request;
  const isFound = hasQuestions(run)
    ? view.questions.every(({ id, text }) =>
        id.startsWith("text-")
          ? isLineConfirmation(text, textLine)
          : EXTRACTED_LINE_QUESTION_ID.test(id),
      )
    : listMismatches(expected?.request, request).length === 0;
  return isFound ? [] : [`The model did not find ${textLine.quantity} × ${textLine.description}`];
};

/** Shorter words occur in any sentence. */
const isDistinctiveWord = (word: string): boolean => word.length > 4 || /\d/.test(word);

/**
 * Passes if the two sides make different points that refer to the
 * objection. Quality is not assessed.
 */
const checkContrarianHelp: HelpfulnessCheck = ({ view: { challenge } }) => {
  if (challenge?.outcome !== "challenged") return undefined;
  const { assumption, evidence, proposal, debate } = challenge;
  const rounds = debate?.rounds ?? [];
  const points = rounds.flatMap(({ objection, draft }) => [objection.defends, draft.defends]);
  const sharedWords = toWordSet(points.join(" ")).intersection(
    toWordSet([assumption, evidence, proposal].join(" ")),
  );
  const isArgued = points[0] !== points[1] && [...sharedWords].some(isDistinctiveWord);
  return isArgued ? [] : ["The model did not argue both sides of the objection"];
};

/** Research needs no check: half of its cases contain a closure notice that only a model can detect. */
export const HELPFULNESS_CHECKS: Partial<Record<AgentName, HelpfulnessCheck>> = {
  intake: checkIntakeHelp,
  contrarian: checkContrarianHelp,
};
