import type { Answers, Question } from "../../../contracts/purchasing/request.ts";

/** The requester's answers so far, and the list that collects new questions. */
export interface Dialogue {
  answers: Answers;
  questions: Question[];
}

/** One question that the requester may be asked, with any answer that they have given. */
export interface Topic {
  answer: string | undefined;
  addQuestion(text: string, choices?: Question["choices"]): undefined;
}

/**
 * Creates the topic for the question `id`. Asking it again tells the requester that their answer
 * was insufficient.
 */
export function createTopic(id: string, { answers, questions }: Dialogue): Topic {
  const answer = answers[id];
  return {
    answer,
    addQuestion(text, choices) {
      const retryPrefix = answer === undefined ? "" : `“${answer}” does not settle it. `;
      questions.push({ id, text: retryPrefix + text, choices });
    },
  };
}

/** Returns `undefined` unless `answer` is a plain yes or no, so "yes, but only two" is neither. */
export function parseYesNo(answer = ""): boolean | undefined {
  const [match, affirmative] =
    /^(?:(yes|y|ok|correct)|no|n)(?:,? (?:please|thanks))?[.!]?$/i.exec(answer) ?? [];
  return match === undefined ? undefined : affirmative !== undefined;
}
