// Asks a model which of the matcher's candidates a description refers to.
import * as z from "zod";
import { DECISION_TIERS, findWinningVote } from "../../../contracts/governance/decision-tiers.ts";
import type { ModelQuery } from "../../../lib/models/types.ts";
import { getWorkspaceIndex } from "../../../lib/purchasing/workspace/workspace-index.ts";
import type { CatalogueContext } from "./items.ts";
import { CHOOSE_ITEMS_INSTRUCTION, MIN_CONFIDENCE } from "./prompt.ts";
import type { ParsedRequest } from "./read-request.ts";

type ItemChoices = NonNullable<CatalogueContext["chosen"]>;

/**
 * A description that the matcher is unsure of,
 * with each candidate's SKU and description, best first.
 */
interface AmbiguousItem {
  requestedText: string;
  candidates: [sku: string, description: unknown][];
}

/** The number of items that fit in one query. The requester chooses for any others. */
const MAX_ITEMS = 15;

const ChoicesAnswer = z.object({
  choices: z.array(
    z.object({ item: z.number(), sku: z.string().nullish(), confidence: z.number().min(0).max(1) }),
  ),
});

/** The result does not depend on the requester's answers, so the model's cached choices stay valid. */
async function listAmbiguousItems({
  ask: { lines = [] },
  workspace,
  find: findItems,
}: ParsedRequest): Promise<AmbiguousItem[]> {
  const describedLines = lines.filter(({ sku, unitPrice }) => (sku ?? unitPrice) === undefined);
  const ambiguousItems: AmbiguousItem[] = [];
  for (const requestedText of new Set(
    describedLines.flatMap(({ description }) => description ?? []),
  )) {
    const { candidates, certain } = await findItems(requestedText);
    if (certain || candidates.length === 0 || ambiguousItems.length === MAX_ITEMS) continue;
    const workspaceIndex = getWorkspaceIndex(workspace);
    ambiguousItems.push({
      requestedText,
      candidates: candidates.map(({ sku }) => [
        sku,
        workspaceIndex.listOffers(sku)[0]?.description,
      ]),
    });
  }
  return ambiguousItems;
}

/** Each `seat` gets a different candidate first, because models are biased towards the first option. */
function buildChoiceQuery(
  ambiguousItems: readonly AmbiguousItem[],
  seat: number,
): ModelQuery<ItemChoices> {
  const items = ambiguousItems.map(({ requestedText, candidates }, index) => ({
    item: index + 1,
    wanted: requestedText,
    candidates: Object.fromEntries([...candidates.slice(seat), ...candidates.slice(0, seat)]),
  }));
  const answer = ChoicesAnswer.transform(({ choices }, context) => {
    const itemChoices = new Map<string, { sku: string; isSure: boolean }>();
    for (const { item, sku, confidence } of choices) {
      if (!sku) continue;
      const { wanted: requestedText = "", candidates = {} } = items[item - 1] ?? {};
      if (!Object.hasOwn(candidates, sku)) context.addIssue(`${sku} is no candidate for ${item}`);
      if (itemChoices.has(requestedText)) context.addIssue(`Item ${item} has two choices`);
      itemChoices.set(requestedText, { sku, isSure: confidence >= MIN_CONFIDENCE });
    }
    return itemChoices;
  });
  return { task: CHOOSE_ITEMS_INSTRUCTION, data: { items: JSON.stringify(items) }, answer, seat };
}

/**
 * Returns the model's choices. If the model is unsure and the matcher prefers another item, a
 * majority vote decides which item is suggested first. A vote never sets `isSure`.
 */
export async function chooseItems(
  parsedRequest: ParsedRequest,
  queryModel: (query: ModelQuery<ItemChoices>) => Promise<ItemChoices | undefined>,
): Promise<ItemChoices | undefined> {
  const ambiguousItems = await listAmbiguousItems(parsedRequest);
  const firstVote =
    ambiguousItems.length > 0 ? await queryModel(buildChoiceQuery(ambiguousItems, 0)) : undefined;
  const disputedItems = ambiguousItems.filter(({ requestedText, candidates: [bestCandidate] }) => {
    const choice = firstVote?.get(requestedText);
    return choice && !choice.isSure && choice.sku !== bestCandidate?.[0];
  });
  if (disputedItems.length === 0) return firstVote;

  const votes = [firstVote];
  while (votes.length < DECISION_TIERS.routine.seats)
    votes.push(await queryModel(buildChoiceQuery(disputedItems, votes.length)));
  const itemChoices = new Map(firstVote);
  for (const { requestedText } of disputedItems) {
    const sku = findWinningVote(
      votes.map((vote) => vote?.get(requestedText)?.sku),
      DECISION_TIERS.routine,
    );
    if (sku) itemChoices.set(requestedText, { sku, isSure: false });
    else itemChoices.delete(requestedText);
  }
  return itemChoices;
}
