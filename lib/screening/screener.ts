import { InvalidInputError } from "../../contracts/invalid-input.ts";
import type { ListedParty } from "../../contracts/workspace/lists.ts";
import { compareNames } from "./compare.ts";
import { listPartyVariants, listQueryVariants, type NameVariant } from "./name-variants.ts";
import { createCandidateFinder } from "./shortlist.ts";

interface Hit {
  list: string;
  id: string;
  /** The listed name that matched, which may be an alias. */
  name: string;
  /** From 0.8 to 1. Only a score of 1 gives the result `match`. */
  score: number;
  why: string;
}

export interface Screening {
  result: "clear" | "possible" | "match";
  hits: Hit[];
}

const MAX_UNCERTAIN_SCORE = 0.85;
/** In characters. The longest listed names have a few hundred. */
const MAX_NAME_LENGTH = 1000;

function computeHit(
  party: ListedParty,
  listedVariant: NameVariant,
  queryVariant: NameVariant,
): Hit | undefined {
  const similarity = compareNames(queryVariant.name, listedVariant.name, party.kind);
  if (
    !similarity ||
    ((listedVariant.requiresExactMatch || queryVariant.requiresExactMatch) &&
      !similarity.hasSameWords)
  )
    return undefined;
  const caveats = [queryVariant.caveat, listedVariant.caveat].filter(
    (caveat) => caveat !== undefined,
  );
  const score = Math.min(similarity.score, caveats.length > 0 ? MAX_UNCERTAIN_SCORE : 1);
  const [primaryName] = party.names;
  return {
    list: party.list,
    id: party.id,
    name: listedVariant.sourceText,
    // Rounded down, so that a near match never becomes 1.
    score: Math.floor(score * 100) / 100,
    why: [
      ...(similarity.reasons.length > 0 ? similarity.reasons : ["the same name"]),
      ...caveats,
      ...(listedVariant.sourceText === primaryName ? [] : [`an alias of ${primaryName}`]),
    ].join("; "),
  };
}

/** Sorts the hits best first. The best one determines `result`. */
function toScreening(unsortedHits: readonly Hit[]): Screening {
  const hits = unsortedHits.toSorted((a, b) => b.score - a.score);
  if (hits.length === 0) return { result: "clear", hits };
  return { result: hits[0]?.score === 1 ? "match" : "possible", hits };
}

/**
 * Indexes `parties` once, and returns a function that screens a name. Its hits are sorted best
 * first, with one per party.
 */
export function createScreener(parties: readonly ListedParty[]): (name: string) => Screening {
  const findCandidates = createCandidateFinder(
    parties.flatMap((party) =>
      listPartyVariants(party).map((reading) => ({ party, reading, name: reading.name })),
    ),
  );
  return (name) => {
    if (name.length > MAX_NAME_LENGTH) {
      const namePrefix = name.slice(0, 40);
      throw new InvalidInputError(
        `"${namePrefix}…" is over ${MAX_NAME_LENGTH} characters. Give only the name`,
      );
    }
    const bestHitByParty = new Map<ListedParty, Hit>();
    for (const queryVariant of listQueryVariants(name)) {
      for (const { party, reading } of findCandidates(queryVariant.name)) {
        const hit = computeHit(party, reading, queryVariant);
        if (hit && hit.score > (bestHitByParty.get(party)?.score ?? 0))
          bestHitByParty.set(party, hit);
      }
    }
    return toScreening([...bestHitByParty.values()]);
  };
}
