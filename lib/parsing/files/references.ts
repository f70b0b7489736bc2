// Validates the references between workspace tables, and rewrites them in canonical form.
import { getRolloutStage, type Rollout } from "../../../contracts/governance/rollout.ts";
import { createInvalidInputError } from "../../../contracts/invalid-input.ts";
import type { Budget, Offer, Person, Supplier } from "../../../contracts/workspace/tables.ts";
import type { ApprovalRule } from "../../../contracts/workspace/workspace.ts";
import { findSimilarLabel } from "../../values/misspelling.ts";
import { normalizeName } from "../../values/names.ts";
import { toFieldLabel } from "./header.ts";
import { quoteCell } from "./sheet.ts";
import type { Row } from "./table.ts";

/** A workspace table, with the name used in its error messages. */
export interface NamedTable<T> {
  name: string;
  rows: Row<T>[];
}

export interface WorkspaceTables {
  people: NamedTable<Person>;
  suppliers: NamedTable<Supplier>;
  catalogue: NamedTable<Offer>;
  budgets: NamedTable<Budget>;
}

type NamedEntry = { id: string; name: string; email?: string };

const formatLocation = ({ name }: NamedTable<unknown>, row: number): string =>
  `${name}, row ${row}`;

/** Creates a case-insensitive lookup by id, falling back to name and then e-mail address. */
export function createEntryLookup<T extends NamedEntry>(
  entries: readonly T[],
): (reference: string) => T[] {
  const byId = Map.groupBy(entries, ({ id }) => normalizeName(id));
  const byName = Map.groupBy(entries, ({ name }) => normalizeName(name));
  const byEmail = Map.groupBy(entries, ({ email }) => email);
  return (reference) => {
    const key = normalizeName(reference);
    return byId.get(key)?.slice(0, 1) ?? byName.get(key) ?? byEmail.get(key) ?? [];
  };
}

function* checkUnique<F extends string>(
  table: NamedTable<Record<NoInfer<F>, string>>,
  field: F,
): Generator<string> {
  const firstRowByValue = new Map<string, number>();
  for (const { row, values } of table.rows) {
    const firstRow = firstRowByValue.get(normalizeName(values[field]));
    if (!firstRow) firstRowByValue.set(normalizeName(values[field]), row);
    else
      yield `${formatLocation(table, row)}: ${field} ${quoteCell(values[field])} is also in row ${firstRow}`;
  }
}

/**
 * Replaces each reference in `field` with the id from `target`. Yields an error message for each
 * unknown or ambiguous one.
 */
function* resolveReferences<F extends string>(
  table: NamedTable<Partial<Record<NoInfer<F>, string>>>,
  field: F,
  target: NamedTable<NamedEntry>,
): Generator<string> {
  const findEntries = createEntryLookup(target.rows.map(({ values }) => values));
  for (const { row, values } of table.rows) {
    const reference = values[field];
    if (reference === undefined) continue;
    const [entry, secondMatch] = findEntries(reference);
    if (entry && !secondMatch) {
      values[field] = entry.id;
      continue;
    }
    const problem =
      entry && secondMatch
        ? `could be ${entry.id} or ${secondMatch.id}. Give the id`
        : `is not in ${target.name}`;
    yield `${formatLocation(table, row)}: ${field} ${quoteCell(reference)} ${problem}`;
  }
}

function* checkDateOrder<F extends string>(
  table: NamedTable<Partial<Record<NoInfer<F>, string>>>,
  startField: F,
  endField: F,
): Generator<string> {
  for (const { row, values } of table.rows) {
    const [from, until] = [values[startField], values[endField]];
    if (from && until && from > until) {
      yield `${formatLocation(table, row)}: ${toFieldLabel(endField)} ${until} is before ${toFieldLabel(startField)} ${from}`;
    }
  }
}

function* checkBudgetOverlaps(budgets: NamedTable<Budget>): Generator<string> {
  const getStartDate = ({ values }: Row<Budget>): string => values.from ?? "0000";
  const getEndDate = ({ values }: Row<Budget>): string => values.until ?? "9999-99";
  for (const [costCentre, rows] of Map.groupBy(budgets.rows, ({ values }) => values.costCentre)) {
    let latestEndingBudget: Row<Budget> | undefined;
    for (const budget of rows.toSorted((a, b) => getStartDate(a).localeCompare(getStartDate(b)))) {
      if (latestEndingBudget && getStartDate(budget) <= getEndDate(latestEndingBudget)) {
        yield `${formatLocation(budgets, budget.row)}: this budget for ${costCentre} overlaps the one in row ${latestEndingBudget.row}. Give them separate dates`;
      }
      if (!latestEndingBudget || getEndDate(budget) > getEndDate(latestEndingBudget))
        latestEndingBudget = budget;
    }
  }
}

/** Rewrites values of `field` that differ only in case to the first spelling in `records`. */
function canonicalizeSpelling<F extends string>(
  field: F,
  records: Partial<Record<NoInfer<F>, string>>[],
): void {
  const spellings = new Map<string, string>();
  for (const record of records) {
    const name = record[field];
    if (name === undefined) continue;
    record[field] = spellings.getOrInsert(normalizeName(name), name);
  }
}

export const listRowValues = <T>({ rows }: NamedTable<T>): T[] => rows.map(({ values }) => values);

/**
 * Yields an error message for each rule with a misspelt `key`, since it would never apply. A value
 * that resembles none in `table` is valid, because requesters' own lines have categories too, and a
 * cost centre may have no budget yet.
 */
function* checkRuleSpelling<Key extends "category" | "costCentre">(
  key: Key,
  { rules, settingsFileName }: { rules: readonly ApprovalRule[]; settingsFileName: string },
  table: NamedTable<Partial<Record<Key, string>>>,
): Generator<string> {
  const knownLabels = [...new Set(listRowValues(table).flatMap((row) => row[key] ?? []))];
  const keyLabel = key === "category" ? key : "cost centre";
  for (const { role, [key]: label } of rules) {
    const suggestion = label && findSimilarLabel(label, knownLabels);
    if (!suggestion) continue;
    yield `${settingsFileName}: the ${role} step is for the ${keyLabel} ${quoteCell(label)}, but ${table.name} has ${quoteCell(suggestion)}. Spell them alike, or rename one if they are two`;
  }
}

/** Validates the tables against each other, and canonicalizes their references in place. */
export function linkTables(
  { people, suppliers, catalogue, budgets }: WorkspaceTables,
  rules: ApprovalRule[],
  settingsFileName: string,
): void {
  canonicalizeSpelling("costCentre", [
    ...listRowValues(budgets),
    ...listRowValues(people),
    ...rules,
  ]);
  canonicalizeSpelling("category", [...listRowValues(catalogue), ...rules]);
  const peopleCostCentres = new Set(listRowValues(people).map(({ costCentre }) => costCentre));
  const unmatchedRules = rules.filter(({ costCentre }) => !peopleCostCentres.has(costCentre));
  const problems = [
    ...checkUnique(people, "id"),
    ...checkUnique(people, "email"),
    ...resolveReferences(people, "manager", people),
    ...resolveReferences(people, "deputy", people),
    ...checkDateOrder(people, "awayFrom", "awayUntil"),
    ...checkUnique(suppliers, "id"),
    ...resolveReferences(budgets, "owner", people),
    ...checkDateOrder(budgets, "from", "until"),
    ...checkBudgetOverlaps(budgets),
    ...resolveReferences(catalogue, "supplier", suppliers),
    ...checkRuleSpelling("category", { rules, settingsFileName }, catalogue),
    ...checkRuleSpelling("costCentre", { rules: unmatchedRules, settingsFileName }, budgets),
  ];
  if (problems.length > 0) throw createInvalidInputError(problems);
}

/**
 * Returns `rollout` with canonical cost centre names. Rejects an unknown name, because the intended
 * cost centre would otherwise go live.
 */
export function linkRollout(
  rollout: Rollout,
  { people, budgets }: Pick<WorkspaceTables, "people" | "budgets">,
  settingsFileName: string,
): Rollout {
  const knownCostCentres = [...listRowValues(budgets), ...listRowValues(people)].flatMap(
    (row) => row.costCentre ?? [],
  );
  const spellings = new Map(knownCostCentres.map((name) => [normalizeName(name), name]));
  const stages = new Map<string, Rollout["default"]>();
  const problems: string[] = [];
  for (const [name, stage] of Object.entries(rollout.costCentres)) {
    const costCentre = spellings.get(normalizeName(name));
    const location = `${settingsFileName}: rollout.costCentres ${quoteCell(name)}`;
    if (!costCentre)
      problems.push(`${location} is not a cost centre in ${budgets.name} or ${people.name}`);
    else if (stages.has(costCentre)) problems.push(`${location} is there twice. Remove one`);
    else stages.set(costCentre, stage);
  }
  const linkedRollout = { ...rollout, costCentres: Object.fromEntries(stages) };
  const [firstLimited, secondLimited] = spellings
    .values()
    .filter((name) => getRolloutStage([name], linkedRollout) === "limited");
  if (secondLimited)
    problems.push(
      `${settingsFileName}: rollout has ${firstLimited} and ${secondLimited} in limited, which is for one unit only`,
    );
  if (problems.length > 0) throw createInvalidInputError(problems);
  return linkedRollout;
}
