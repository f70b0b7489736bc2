// Extracts the supplier and cost centre from a clause.
import { NEGATION } from "../../matching/exclusions.ts";
import { buildRegex, removeMatch, toAlternation } from "./patterns.ts";

export interface Parties {
  supplier?: string;
  costCentre?: string;
}

export interface KnownParties {
  suppliers: readonly { id: string; name: string }[];
  costCentres: readonly string[];
}

const COST_CENTRE_LABEL = "(?:cost[ -]?cent(?:re|er)|cost code)";
const COST_CENTRE_PREFIX = buildRegex`\(?\b(?:(?:and )?(?:please )?(?:
  (?:charged?|bill(?:ed)?|book(?:ed)?|put)(?: (?:it|this|them|these|everything|all))? (?:to|on|against)(?: the)?(?: ${COST_CENTRE_LABEL})?|
  (?:(?:on|for|to|from|under|use|against) )?(?:the |our |my )?${COST_CENTRE_LABEL}(?: is)?|cc)(?<explicit>:? )|
  (?:for|on|to|from|under|charge) (?:the )?|(?<=\())`;
const COST_CENTRE_SUFFIX = buildRegex`^(?: (?:budget|${COST_CENTRE_LABEL}))?\)?`;
const SUPPLIER_PREFIX = buildRegex`\(?\b(?:(?<explicit>(?:(?:the|our|preferred) )*(?:supplier|vendor)(?: is|:)|
  (?<!(?:made|different|away) )from:?|supplied by) |(?:supplier|vendor|via|through|at|with|use) )`;
const LEGAL_FORM = buildRegex`[ ,]+${toAlternation("ltd, limited, inc, llc, gmbh, co, plc, corp, ag, sa, bv")}\.?$`;
const PROPER_NAME = /^\p{Lu}[\p{L}\d&'.-]{0,40}(?: (?:& )?\p{Lu}[\p{L}\d&'.-]{0,40}){0,3}/u;
const NON_SUPPLIER_NAME =
  /^(?:\w+day|January|February|March|April|May|June|July|August|\w+ember|October|USB|HDMI)\b/;
const ENDS_WITH_NEGATION = buildRegex`\b(?:${NEGATION}) $`;
const MAX_NAME_WORDS = 8;

interface NameMatch {
  value: string;
  /** The number of characters that the name occupies in the text. */
  length: number;
}

/**
 * Returns a function that finds the longest of `names` at the start of a text. Its `value` is the
 * id, or the name as written if several ids share it.
 */
function createNameFinder(
  names: [name: string, id: string][],
): (text: string) => NameMatch | undefined {
  const entriesByName = Map.groupBy(names, ([name]) => name.toLowerCase());
  return (text) => {
    const wordEnds = text
      .matchAll(/(?<=[^ ])(?=[ ,;:)!?]|\.?$)/g)
      .take(MAX_NAME_WORDS)
      .toArray();
    const length = wordEnds.findLast(({ index }) =>
      entriesByName.has(text.slice(0, index).toLowerCase()),
    )?.index;
    if (length === undefined) return undefined;
    const [firstId, secondId] = new Set(
      entriesByName.get(text.slice(0, length).toLowerCase())?.map(([, id]) => id),
    );
    return { value: secondId ? text.slice(0, length) : firstId!, length };
  };
}

/**
 * Extracts the first occurrence of `prefix` that is followed by a name and
 * not preceded by a negation.
 */
function extractPrefixedName(
  text: string,
  prefix: RegExp,
  parseName: (followingText: string, isExplicit: boolean) => NameMatch | undefined,
): { remainder: string; value?: string } {
  for (const prefixMatch of text.matchAll(new RegExp(prefix, "gi"))) {
    const start = prefixMatch.index + prefixMatch[0].length;
    const nameMatch = parseName(text.slice(start), prefixMatch.groups?.explicit !== undefined);
    if (!nameMatch || ENDS_WITH_NEGATION.test(text.slice(0, prefixMatch.index))) continue;
    prefixMatch[0] += text.slice(start, start + nameMatch.length);
    if (prefixMatch[0].startsWith("(") && text[start + nameMatch.length] === ")")
      prefixMatch[0] += ")";
    return { remainder: removeMatch(text, prefixMatch), value: nameMatch.value };
  }
  return { remainder: text };
}

/**
 * Returns a function that extracts the supplier and cost centre from a text. A name that is not in
 * `knownParties` is returned as written.
 */
export function createPartyExtractor(
  knownParties: KnownParties,
): (text: string) => Parties & { remainder: string } {
  const findCostCentre = createNameFinder(knownParties.costCentres.map((id) => [id, id]));
  const findSupplier = createNameFinder(
    knownParties.suppliers.flatMap(({ id, name }) => {
      const words = name.replace(LEGAL_FORM, "").split(" ");
      const shortNames = words.map((_, lastIndex) => words.slice(0, lastIndex + 1).join(" "));
      return [id, name, ...shortNames.filter((shortName) => !/^(?:the|an?)$/i.test(shortName))].map(
        (alias): [string, string] => [alias, id],
      );
    }),
  );

  function parseCostCentre(followingText: string, isExplicit: boolean): NameMatch | undefined {
    const code = isExplicit ? /^[A-Z\d][\w-]{0,40}/.exec(followingText)?.[0] : undefined;
    const nameMatch =
      findCostCentre(followingText) ?? (code ? { value: code, length: code.length } : undefined);
    if (!nameMatch) return undefined;
    const suffix = COST_CENTRE_SUFFIX.exec(followingText.slice(nameMatch.length))![0];
    // Neither "for it" nor "for IT staff" names the cost centre IT.
    const isStandalone =
      followingText.startsWith(nameMatch.value) &&
      /^(?:$|[,:.)]| (?:from|at|please)\b)/.test(followingText.slice(nameMatch.length));
    return isExplicit || suffix.length > 1 || isStandalone
      ? { ...nameMatch, length: nameMatch.length + suffix.length }
      : undefined;
  }

  function parseSupplier(followingText: string, isExplicit: boolean): NameMatch | undefined {
    const properName = PROPER_NAME.exec(followingText)?.[0];
    const nameMatch = findSupplier(followingText);
    // "With birch veneer" names no supplier,
    // and "from Birch Timber" names a supplier other than Birch.
    if (
      nameMatch &&
      (isExplicit || properName) &&
      nameMatch.length >= (properName?.replace(LEGAL_FORM, "").length ?? 0)
    ) {
      return { ...nameMatch, length: Math.max(nameMatch.length, properName?.length ?? 0) };
    }
    return isExplicit && properName && !NON_SUPPLIER_NAME.test(properName)
      ? { value: properName, length: properName.length }
      : undefined;
  }

  return (text) => {
    const costCentre = extractPrefixedName(text, COST_CENTRE_PREFIX, parseCostCentre);
    const supplier = extractPrefixedName(costCentre.remainder, SUPPLIER_PREFIX, parseSupplier);
    return {
      remainder: supplier.remainder,
      ...(supplier.value && { supplier: supplier.value }),
      ...(costCentre.value && { costCentre: costCentre.value }),
    };
  };
}
