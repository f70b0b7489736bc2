// Computes the differences between the draft lines of two revisions.
import type { DraftOrder } from "../../../contracts/purchasing/draft.ts";
import { toComparedFields } from "../../../lib/purchasing/order/line-parts.ts";

export interface LineChange {
  kind: "added" | "removed" | "changed";
  item: string;
  details: string[];
}

interface DiffEntry {
  /** Identifies the same item across revisions. */
  key: string;
  item: string;
  summary: string;
  terms: Record<string, string>;
}

const toDiffEntries = (drafts: readonly DraftOrder[]): DiffEntry[] =>
  drafts.flatMap((draft) =>
    draft.lines.map((line) => {
      const terms = toComparedFields(line, draft);
      return {
        key: line.sku ?? line.description,
        item: line.description,
        summary: `${terms.quantity} at ${terms.price} from ${terms.supplier}`,
        terms,
      };
    }),
  );

/** Pairs entries one-to-one by `getKey`, and returns the unpaired entries of both sides too. */
function matchEntries(
  before: DiffEntry[],
  after: DiffEntry[],
  getKey: (entry: DiffEntry) => string,
): { pairs: [DiffEntry, DiffEntry][]; before: DiffEntry[]; after: DiffEntry[] } {
  const unpairedBefore = Map.groupBy(before, getKey);
  const pairs: [DiffEntry, DiffEntry][] = [];
  const unpairedAfter: DiffEntry[] = [];
  for (const entry of after) {
    const match = unpairedBefore.get(getKey(entry))?.shift();
    if (match) pairs.push([match, entry]);
    else unpairedAfter.push(entry);
  }
  return { pairs, before: [...unpairedBefore.values()].flat(), after: unpairedAfter };
}

/** Lists every line that was changed, added or removed. A line that only moved is omitted. */
export function diffDraftLines(
  oldDrafts: readonly DraftOrder[],
  newDrafts: readonly DraftOrder[],
): LineChange[] {
  const exactMatchResult = matchEntries(
    toDiffEntries(oldDrafts),
    toDiffEntries(newDrafts),
    (entry) => JSON.stringify(entry),
  );
  const { pairs, before, after } = matchEntries(
    exactMatchResult.before,
    exactMatchResult.after,
    ({ key }) => key,
  );
  return [
    ...pairs.map(([oldEntry, { item, terms }]): LineChange => {
      const details = Object.entries(terms)
        .filter(([term, value]) => oldEntry.terms[term] !== value)
        .map(([term, value]) => `${term} ${oldEntry.terms[term]} → ${value}`);
      return { kind: "changed", item, details };
    }),
    ...after.map(({ item, summary }): LineChange => ({ kind: "added", item, details: [summary] })),
    ...before.map(({ item, summary }): LineChange => ({
      kind: "removed",
      item,
      details: [summary],
    })),
  ];
}
