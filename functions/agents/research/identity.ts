// Decides whether a registry record refers to the supplier.
import type { Company } from "../../../contracts/agents/research-tools.ts";
import { compareNames } from "../../../lib/screening/compare.ts";
import { type ParsedName, parseName } from "../../../lib/screening/name.ts";

export const isLatinScript = (name: string): boolean =>
  !/[^\p{Script=Latin}\P{Letter}]/u.test(name);

const OPTIONAL_WORDS = new Set(["the", "and"]);

const buildComparisonKey = ({ words }: ParsedName): string =>
  words
    .map(({ role, canonical }) =>
      role === "form" || OPTIONAL_WORDS.has(canonical) ? "" : canonical,
    )
    .join("");

/**
 * This is stricter than sanctions screening: "Alder" may be a sole trader,
 * so it does not match "Alder Ltd".
 */
const isExactNameMatch = (supplierName: ParsedName, recordName: ParsedName): boolean =>
  buildComparisonKey(supplierName) === buildComparisonKey(recordName) &&
  supplierName.families.symmetricDifference(recordName.families).size === 0;

/**
 * Returns the candidate with exactly this `name` in `country`,
 * unless there is none or more than one.
 */
export function identifyCompany(
  name: string,
  country: string,
  candidates: readonly Company[],
): Company | undefined {
  const supplierName = parseName(name);
  const exactMatches = candidates.filter(
    (candidate) =>
      candidate.country === country &&
      isExactNameMatch(supplierName, parseName(candidate.names[0] ?? "")),
  );
  // The name of a closed company may have been reused.
  const openCompanies = exactMatches.filter(({ state }) => state !== "closed");
  const [match, secondMatch] = openCompanies.length > 0 ? openCompanies : exactMatches;
  return secondMatch ? undefined : match;
}

/** Compares the `name` on file with the registry record that the supplier's identifier refers to. */
export function classifyNameMatch(name: string, company: Company): "same" | "related" | "other" {
  const supplierName = parseName(name);
  const isSimilarName = (recordName: string): boolean =>
    compareNames(supplierName, parseName(recordName), "company") !== undefined;
  if (company.names.length === 0 || company.names.some(isSimilarName)) return "same";

  const recordNames = [...company.names, ...company.formerNames];
  const distinctiveSounds = new Set(
    supplierName.core.filter(({ role }) => role === "own").map(({ phoneticKey }) => phoneticKey),
  );
  const hasSharedWord = recordNames.some((recordName) =>
    parseName(recordName).core.some(({ phoneticKey }) => distinctiveSounds.has(phoneticKey)),
  );
  // A name in another script may be a translation.
  const isComparable = recordNames.some(
    (recordName) => isLatinScript(recordName) === isLatinScript(name),
  );
  return hasSharedWord || recordNames.some(isSimilarName) || !isComparable ? "related" : "other";
}
