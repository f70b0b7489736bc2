// The operations that an assistant can run for a person, over MCP or A2A.
// None makes an approval decision.
import type {
  AssistantOperation,
  OperationInput,
  OperationOutput,
} from "../../../contracts/api/assistants.ts";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { Answers } from "../../../contracts/purchasing/request.ts";
import type { Caller } from "../../../lib/application/caller.ts";
import { searchCatalogue } from "../../../lib/application/requests/catalogue.ts";
import {
  commandHandlers,
  loadAuthorizedJob,
  submitRequest,
} from "../../../lib/application/requests/requests.ts";
import type { Job } from "../../../lib/purchasing/request/state.ts";
import { normalizeUnitPrice } from "../../../lib/values/money.ts";
import { buildRequestProgress } from "./progress.ts";

/** If `text` repeats the last answer, it is a retry, and must not be applied to the next question. */
function toAnswers(text: string, { inputs, questions }: Job): Answers {
  const lastAnswers = inputs.findLast((input) => input.type === "answered")?.answers ?? {};
  if (Object.keys(lastAnswers).length === 1 && Object.values(lastAnswers)[0] === text)
    return lastAnswers;
  const [question, ...otherQuestions] = questions;
  if (!question) throw new HttpError(409, "The request has no open question.");
  if (otherQuestions.length > 0) {
    const example = { answers: Object.fromEntries(questions.map(({ id }) => [id, "…"])) };
    throw new InvalidInputError(
      `Several questions are open. Send data: ${JSON.stringify(example)}`,
    );
  }
  return { [question.id]: text };
}

type OperationHandlers = {
  [E in AssistantOperation]: (
    caller: Caller,
    input: OperationInput<E>,
  ) => OperationOutput<E> | Promise<OperationOutput<E>>;
};

export const operationHandlers: OperationHandlers = {
  search: ({ workspace, today }, { query }) => ({
    items: searchCatalogue(query, workspace, today).map(({ offer, currency, quantity }) => ({
      ...offer,
      unitPrice: normalizeUnitPrice(offer.price, currency),
      currency,
      smallestOrder: quantity,
    })),
  }),
  async submit(caller, { key, request }) {
    // The prefix separates these keys from those that the person's own scripts send to /v1.
    const id = await submitRequest(caller, request, `assistant ${key}`).catch((error: unknown) => {
      if (!(error instanceof HttpError && error.status === 422)) throw error;
      throw new HttpError(
        422,
        `${key} was used for a different request. Send a new one with this.`,
      );
    });
    return operationHandlers.follow(caller, { id });
  },
  answer: async (caller, { id, answers }) =>
    buildRequestProgress(await commandHandlers.answers(caller, id, { answers }), caller),
  reply: async (caller, { id, text }) =>
    operationHandlers.answer(caller, {
      id,
      answers: toAnswers(text, (await loadAuthorizedJob(caller, id)).job),
    }),
  follow: async (caller, { id }) =>
    buildRequestProgress((await loadAuthorizedJob(caller, id)).job, caller),
};
