import type { Offer, Supplier } from "../../../contracts/workspace/tables.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { normalizeName } from "../../values/names.ts";

/** Case-insensitive lookups in a workspace. */
export interface WorkspaceIndex {
  /** Lists the catalogue rows for `sku`. The list is empty for an unknown item. */
  listOffers(sku: string): Offer[];
  /** Finds a supplier by id or by name. */
  findSupplier(name: string): Supplier | undefined;
  /** Returns the workspace's spelling of the cost centre, or `name` if it is unknown. */
  resolveCostCentre(name: string): string;
  costCentres: string[];
  /** Lists the categories that the catalogue uses. */
  listCategories(): string[];
}

/** Memoizes `build` by workspace. An entry is garbage-collected with its workspace. */
export function memoizePerWorkspace<T>(
  build: (workspace: Workspace) => T,
): (workspace: Workspace) => T {
  const cache = new WeakMap<Workspace, T>();
  return (workspace) => cache.getOrInsertComputed(workspace, build);
}

const getOffersBySku = memoizePerWorkspace(({ catalogue }) =>
  Map.groupBy(catalogue, ({ sku }) => normalizeName(sku)),
);

const getCategories = memoizePerWorkspace(({ catalogue }) => [
  ...new Set(catalogue.flatMap(({ category }) => category ?? [])),
]);

export const getWorkspaceIndex = memoizePerWorkspace((workspace): WorkspaceIndex => {
  const { suppliers, budgets, people } = workspace;
  const supplierByName = new Map([
    ...suppliers.map((supplier) => [normalizeName(supplier.name), supplier] as const),
    ...suppliers.map((supplier) => [normalizeName(supplier.id), supplier] as const),
  ]);
  const costCentreByName = new Map(
    [...people, ...budgets].flatMap(({ costCentre }) =>
      costCentre ? [[normalizeName(costCentre), costCentre] as const] : [],
    ),
  );
  return {
    listOffers: (sku) => getOffersBySku(workspace).get(normalizeName(sku)) ?? [],
    findSupplier: (name) => supplierByName.get(normalizeName(name)),
    resolveCostCentre: (name) => costCentreByName.get(normalizeName(name)) ?? name,
    costCentres: [...costCentreByName.values()],
    listCategories: () => getCategories(workspace),
  };
});
