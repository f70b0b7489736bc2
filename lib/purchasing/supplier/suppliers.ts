// Screens suppliers against the sanctions lists and the workspace's blocked suppliers.
import { computeDigest } from "../../../contracts/digest.ts";
import { storedListedParties } from "../../../contracts/job/stored-types.ts";
import type { DraftOrder, Finding } from "../../../contracts/purchasing/draft.ts";
import type { SupplierHit } from "../../../contracts/purchasing/screening.ts";
import { type ListedParty, ListUnavailableError } from "../../../contracts/workspace/lists.ts";
import type { Supplier } from "../../../contracts/workspace/tables.ts";
import type { SanctionsList, Workspace } from "../../../contracts/workspace/workspace.ts";
import { createScreener, type Screening } from "../../screening/screener.ts";
import { normalizeName } from "../../values/names.ts";
import { getWorkspaceIndex, memoizePerWorkspace } from "../workspace/workspace-index.ts";

/** Cached per list, so that a new version of one list does not invalidate the others' indexes. */
const screenerCache = new WeakMap<ListedParty[], (name: string) => Screening>();

function getListScreener({ name, entries }: SanctionsList): (name: string) => Screening {
  if (!entries) throw new ListUnavailableError(`The sanctions list ${name} is not loaded.`);
  return screenerCache.getOrInsertComputed(entries, createScreener);
}

type Party = Pick<DraftOrder, "supplier" | "supplierName">;

/** How many people must agree that a hit is a false positive. */
const REQUIRED_CLEARANCES = { possible: 1, match: 2 } as const;

/**
 * Lists the hits on a supplier's name, or on its `parent` if given, highest score first and each
 * with its clearances. Throws if any of the workspace's lists is not loaded.
 */
export function listSanctionsHits(
  { supplier, supplierName }: Party,
  workspace: Workspace,
  parent?: string,
): SupplierHit[] {
  const knownSupplier = getWorkspaceIndex(workspace).findSupplier(supplier);
  const canonicalName = knownSupplier?.name ?? supplierName;
  const screened = parent ?? canonicalName;
  const partyIdentity = [
    normalizeName(knownSupplier?.id ?? supplier),
    normalizeName(canonicalName),
    knownSupplier?.country,
    parent,
  ];
  const hits = workspace.lists.flatMap((list) =>
    getListScreener(list)(screened).hits.map((hit) => {
      const entries = list.entries?.filter(({ id }) => id === hit.id);
      // Clearances store `key`, so it must not change when the entries are upcast.
      const storedEntries = entries && storedListedParties.toOldestFormat(entries).stored;
      return { ...hit, key: computeDigest([partyIdentity, storedEntries]) };
    }),
  );
  return hits
    .toSorted((a, b) => b.score - a.score)
    .map(({ score, ...hit }) => {
      const result = score === 1 ? "match" : "possible";
      const clearances =
        workspace.clearances?.filter((clearance) => clearance.hit === hit.key) ?? [];
      const isCleared = new Set(clearances.map(({ by }) => by)).size >= REQUIRED_CLEARANCES[result];
      return { ...hit, supplier, screened, result, clearances, isCleared };
    });
}

/** Finds the highest-scoring hit that has not been cleared. */
export const findOpenHit: (
  ...args: Parameters<typeof listSanctionsHits>
) => SupplierHit | undefined = (...args) =>
  listSanctionsHits(...args).find(({ isCleared }) => !isCleared);

export const describeHit = ({ screened, result, name, id, list, why }: SupplierHit): string =>
  `${screened} ${result === "match" ? "is" : "may be"} ${name}, entry ${id} on ${list}: ${why}.`;

/** Describes each stale list, for example "the sanctions list ofac is 5 days old". */
export const describeStaleLists = ({ lists }: Workspace): string[] =>
  lists.flatMap(({ name, staleDays }) =>
    staleDays ? [`the sanctions list ${name} is ${staleDays} days old`] : [],
  );

const getSupplierScreener = memoizePerWorkspace(({ suppliers }) =>
  createScreener(suppliers.map(({ id, name }) => ({ list: "suppliers", id, names: [name] }))),
);

/** Finds the known supplier of which `name` is a variant, such as one without the legal form. */
export function findSupplierByNameVariant(
  name: string,
  workspace: Workspace,
): Supplier | undefined {
  const { result, hits } = getSupplierScreener(workspace)(name);
  return result === "match"
    ? getWorkspaceIndex(workspace).findSupplier(hits[0]?.id ?? "")
    : undefined;
}

/**
 * Lists the findings against buying from a supplier. `workspace` must be the current one. The
 * policy and order agents each call this, so another agent's failure cannot hide a finding.
 */
export function screenSupplier({ supplier, supplierName }: Party, workspace: Workspace): Finding[] {
  const findings: Finding[] = [];
  const knownSupplier = getWorkspaceIndex(workspace).findSupplier(supplier);
  if ((knownSupplier ?? findSupplierByNameVariant(supplierName, workspace))?.status === "blocked") {
    findings.push({ code: "supplier-blocked", supplier, message: `${supplierName} is blocked.` });
  }
  const hit = findOpenHit({ supplier, supplierName }, workspace);
  if (hit) {
    findings.push({
      code: hit.result === "match" ? "sanctions-match" : "sanctions-possible",
      supplier,
      message: describeHit(hit),
    });
  }
  const staleListTexts = describeStaleLists(workspace);
  if (staleListTexts.length > 0) {
    const message = `${supplierName} is unverified: ${staleListTexts.join(", and ")}.`;
    findings.push({ code: "supplier-unverified", supplier, message });
  }
  return findings;
}
