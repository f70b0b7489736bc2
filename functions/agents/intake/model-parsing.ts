// Asks a model where the rules are unsure, and asks the requester where the model is unsure.
import type { IntakeResult } from "../../../contracts/agents/intake.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import type { RequestLineInput } from "../../../contracts/purchasing/request.ts";
import type { Model, ModelQuery } from "../../../lib/models/types.ts";
import { buildExtractionQuery, type Extraction, toWordSet } from "./extraction.ts";
import { chooseItems } from "./item-choice.ts";
import { type ParsedRequest, resolveRequest } from "./read-request.ts";
import { createTopic, type Dialogue, parseYesNo } from "./topic.ts";

/** Whether the rules found no line, or a line that may be only a remark. */
async function needsModelExtraction({
  ask: { lines = [] },
  find: findItems,
}: ParsedRequest): Promise<boolean> {
  for (const { quantity, description, unitPrice } of lines) {
    if (quantity === undefined) return true;
    if (description && !unitPrice && (await findItems(description)).candidates.length === 0)
      return true;
  }
  return lines.length === 0;
}

/**
 * Merges the model's lines with the rules' lines, whose values take precedence. If the model drops
 * an item or changes its quantity, `isSure` is false.
 */
async function reconcileLines(
  extraction: Extraction,
  { ask, find: findItems }: ParsedRequest,
): Promise<Extraction> {
  const lines = [...extraction.lines];
  const unpairedIndexes = new Set(lines.keys());
  let { isSure } = extraction;
  for (const { description, ...parsedFields } of ask.lines ?? []) {
    const name = description ?? parsedFields.sku ?? "";
    const countSharedWords = (index: number): number =>
      toWordSet(lines[index]?.description).intersection(toWordSet(name)).size;
    const [matchIndex] = [...unpairedIndexes]
      .filter(
        (index) =>
          countSharedWords(index) > 0 &&
          (!parsedFields.quantity || parsedFields.quantity === lines[index]?.quantity),
      )
      .toSorted((a, b) => countSharedWords(b) - countSharedWords(a));
    if (matchIndex === undefined) {
      isSure &&= !parsedFields.quantity && (await findItems(name)).candidates.length === 0;
    } else {
      unpairedIndexes.delete(matchIndex);
      lines[matchIndex] = { ...lines[matchIndex], ...parsedFields };
    }
  }
  return { lines, isSure };
}

const formatLine = (line: RequestLineInput): string =>
  [
    line.quantity && `${line.quantity} ×`,
    line.unit && line.unit !== "each" && `${line.unit} of`,
    line.description,
    line.unitPrice && `at ${line.unitPrice} ${line.currency ?? ""}`.trim(),
    line.discount && `less ${line.discount}%`,
    line.tax && `plus ${line.tax}% tax`,
    line.supplier && `from ${line.supplier}`,
  ]
    .filter(Boolean)
    .join(" ");

/**
 * Returns `parsedRequest` with the model's lines if they are sure or confirmed, and otherwise the
 * confirmation question.
 */
function applyExtraction(
  { lines, isSure }: Extraction,
  parsedRequest: ParsedRequest,
): ParsedRequest | IntakeResult {
  // Question ids include the digest of `lines`,
  // so an answer can never be applied to different lines.
  const linesDigest = computeDigest(lines).slice(0, 8);
  const dialogue: Dialogue = { answers: parsedRequest.task.answers, questions: [] };
  const confirmation = createTopic(`text-${linesDigest}`, dialogue);
  const isConfirmed = isSure || parseYesNo(confirmation.answer);
  if (isConfirmed !== undefined) {
    const ask = { ...parsedRequest.ask, lines: isConfirmed ? lines : [] };
    return { ...parsedRequest, ask, questionIdPrefix: `line-${linesDigest}` };
  }
  confirmation.addQuestion(
    `Is this all that you are asking for? ${lines.map(formatLine).join("; ")}.`,
    [
      { answer: "yes", label: "Yes" },
      { answer: "no", label: "No, I will write it again" },
    ],
  );
  return { questions: dialogue.questions };
}

/**
 * Like `resolveRequest`, but uses `model` to ask fewer questions. `setPartialResult` receives the
 * best result so far before each model call.
 */
export async function resolveRequestWithModel(
  parsedByRules: ParsedRequest,
  model: Model,
  setPartialResult: (result: IntakeResult) => void,
): Promise<IntakeResult> {
  const { text, task, workspace } = parsedByRules;
  // After the requester has answered a question about a line, only cached model answers are used.
  const isCacheOnly = Object.keys(task.answers).some(
    (id) => id.startsWith("line-") || id === "retry",
  );
  async function queryModel<T>(
    query: ModelQuery<T>,
    currentRequest: ParsedRequest,
  ): Promise<T | undefined> {
    setPartialResult(await resolveRequest(currentRequest));
    return isCacheOnly ? model.getCachedAnswer(query) : model.ask(query);
  }

  let parsedRequest = parsedByRules;
  if (text !== undefined && (await needsModelExtraction(parsedByRules))) {
    const extraction = await queryModel(
      buildExtractionQuery(text, workspace.settings.company.locale),
      parsedByRules,
    );
    if (extraction?.lines.length) {
      const outcome = applyExtraction(
        await reconcileLines(extraction, parsedByRules),
        parsedByRules,
      );
      if (!("task" in outcome)) return outcome;
      parsedRequest = outcome;
    }
  }
  const currentRequest = parsedRequest;
  return resolveRequest({
    ...currentRequest,
    chosen: await chooseItems(currentRequest, (query) => queryModel(query, currentRequest)),
  });
}
