// Parses a request by rules, and resolves it into request lines or questions for the requester.
import type { IntakeResult, IntakeTask } from "../../../contracts/agents/intake.ts";
import { computeDigest } from "../../../contracts/digest.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { RequestInput, RequestLine } from "../../../contracts/purchasing/request.ts";
import { Name } from "../../../contracts/values.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { parseExclusions } from "../../../lib/matching/exclusions.ts";
import {
  getWorkspaceIndex,
  memoizePerWorkspace,
} from "../../../lib/purchasing/workspace/workspace-index.ts";
import { normalizeUnit } from "../../../lib/values/units.ts";
import { createCatalogueSearch } from "./items.ts";
import { type LineContext, resolveLine } from "./lines.ts";
import { createTopic, type Dialogue, type Topic } from "./topic.ts";

/** A request that has been split into lines, none of which is resolved yet. */
export interface ParsedRequest extends LineContext {
  task: IntakeTask;
  ask: Omit<RequestInput, "text">;
  /** The text that the lines were parsed from. */
  text?: string;
  /** Why `text` could not be parsed. */
  parseError?: string;
  /** The prefix of the question ids for these lines. Replacement lines get a different prefix. */
  questionIdPrefix: string;
}

const getCatalogueUnits = memoizePerWorkspace(
  ({ catalogue }) =>
    new Set(
      [...new Set(catalogue.map(({ unit }) => unit))]
        .map(normalizeUnit)
        .filter((unit) => unit !== "each"),
    ),
);

/**
 * Parses the request without a model.
 * Structured fields take precedence over values parsed from the text.
 */
export async function parseRequestByRules(
  task: IntakeTask,
  workspace: Workspace,
): Promise<ParsedRequest> {
  const { text: submittedText, ...structuredFields } = task.ask;
  const questionIdPrefix = task.answers.text
    ? `line-${computeDigest(task.answers.text).slice(0, 8)}`
    : "line";
  const parsedRequest = {
    task,
    workspace,
    find: createCatalogueSearch(workspace),
    ask: structuredFields,
    questionIdPrefix,
  };
  if (submittedText === undefined) return parsedRequest;

  const { parseRequestText } = await import("../../../lib/parsing/text/parse-request.ts");
  const { resolveMeasure } = await import("./measures.ts");
  const text = task.answers.text ?? submittedText;
  try {
    const {
      exclusions,
      looseDiscount,
      lines = [],
      ...parsedFields
    } = parseRequestText(text, {
      suppliers: workspace.suppliers,
      costCentres: getWorkspaceIndex(workspace).costCentres,
      today: task.today,
      locale: workspace.settings.company.locale,
      units: getCatalogueUnits(workspace),
    });
    const inputLines = await Promise.all(lines.map((line) => resolveMeasure(line, parsedRequest)));
    const definedFields = Object.entries(structuredFields).filter(
      ([, value]) => value !== undefined,
    );
    return {
      ...parsedRequest,
      text,
      exclusions,
      looseDiscount,
      ask: { ...parsedFields, lines: inputLines, ...Object.fromEntries(definedFields) },
    };
  } catch (error) {
    if (!(error instanceof InvalidInputError)) throw error;
    // A model may still be able to extract lines from `text`.
    return { ...parsedRequest, text, exclusions: parseExclusions(text), parseError: error.message };
  }
}

/**
 * Returns the cost centre for lines that name none. An answer must be a cost centre that the
 * workspace defines.
 */
function resolveDefaultCostCentre(
  { ask, task, workspace }: ParsedRequest,
  costCentreTopic: Topic,
): string | undefined {
  const workspaceIndex = getWorkspaceIndex(workspace);
  const { costCentres } = workspaceIndex;
  const answeredCostCentre = Name.safeParse(
    costCentreTopic.answer && workspaceIndex.resolveCostCentre(costCentreTopic.answer),
  ).data;
  const isKnown = costCentres.length === 0 || costCentres.includes(answeredCostCentre ?? "");
  const costCentre =
    ask.costCentre ?? (isKnown ? answeredCostCentre : undefined) ?? task.costCentre;
  if (costCentre !== undefined || ask.lines?.every((line) => line.costCentre)) return costCentre;
  const choices = costCentres.slice(0, 50).map((name) => ({ answer: name, label: name }));
  return costCentreTopic.addQuestion("Which cost centre pays for this?", choices);
}

/** Returns the fully resolved request, or all questions that must be answered first. */
export async function resolveRequest(parsedRequest: ParsedRequest): Promise<IntakeResult> {
  const { task, ask, parseError, questionIdPrefix, workspace } = parsedRequest;
  const { lines: inputLines = [], neededBy, reason, singleSource } = ask;
  const dialogue: Dialogue = { answers: task.answers, questions: [] };
  const { questions } = dialogue;
  if (inputLines.length === 0) {
    const errorText = parseError ? `${parseError}. ` : "";
    createTopic("text", dialogue).addQuestion(
      `${errorText}What would you like to buy, and how many of each?`,
    );
    return { questions };
  }

  const defaultCostCentre = resolveDefaultCostCentre(
    parsedRequest,
    createTopic("cost-centre", dialogue),
  );
  const lines: RequestLine[] = [];
  for (const [index, line] of inputLines.entries()) {
    const lineWithDefaults = {
      ...line,
      supplier: line.supplier ?? ask.supplier,
      currency: line.currency ?? ask.currency,
      costCentre: getWorkspaceIndex(workspace).resolveCostCentre(
        line.costCentre ?? defaultCostCentre ?? "",
      ),
    };
    const getTopic = (field: string): Topic =>
      createTopic(`${questionIdPrefix}-${index + 1}-${field}`, dialogue);
    const resolvedLine = await resolveLine(lineWithDefaults, getTopic, parsedRequest);
    if (resolvedLine) lines.push(resolvedLine);
  }
  return questions.length > 0
    ? { questions }
    : { request: { lines, neededBy, reason, singleSource } };
}
