import * as z from "zod";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { EuroRate, isOfficialList, ListedParty } from "../../../contracts/workspace/lists.ts";
import {
  Budget,
  Offer,
  Person,
  Supplier,
  type TableName,
} from "../../../contracts/workspace/tables.ts";
import type { SanctionsList, Settings, Workspace } from "../../../contracts/workspace/workspace.ts";
import {
  BUDGET_COLUMNS,
  CATALOGUE_COLUMNS,
  PEOPLE_COLUMNS,
  SUPPLIER_COLUMNS,
} from "../files/columns.ts";
import type { FileOpener, InputFile } from "../files/file.ts";
import { loadSavedListVersion } from "../files/list-versions.ts";
import {
  createEntryLookup,
  linkRollout,
  linkTables,
  listRowValues,
  type NamedTable,
} from "../files/references.ts";
import { type Column, readTable, type TableOptions } from "../files/table.ts";
import { resolveCurrencySign } from "../literals/currency-signs.ts";
import { readSanctionsList } from "../sanctions/lists.ts";
import { decodeYamlText, readSettings } from "./settings.ts";

/** Spaces also separate roles, but "budget owner" must not be split into an `owner` role. */
const splitRoles = (roles: string[] = []): string[] =>
  roles.flatMap((role) => role.replace(/budget owner/gi, "budget-owner").split(" "));

export const PersonRow = Person.extend({
  roles: z.preprocess(splitRoles, Person.shape.roles).prefault([]),
});

const SupplierRow = Supplier.extend({
  status: z
    .string()
    .toLowerCase()
    .optional()
    .pipe(Supplier.shape.status as z.ZodType<Supplier["status"], string | undefined>),
});

const buildBudgetRowSchema = (baseCurrency: string): z.ZodType<Budget> =>
  Budget.extend({
    currency: z
      .string()
      .refine(
        (sign) => resolveCurrencySign(sign, [baseCurrency]) === baseCurrency,
        `must be ${baseCurrency}, as budgets are in the company's currency`,
      )
      .optional(),
  }).transform(({ currency: _currency, ...budget }) => budget);

/** Opens the one file among `names` that exists. Throws if two do, as either could be current. */
async function openUniqueFile(
  openFile: FileOpener,
  names: readonly string[],
): Promise<InputFile | undefined> {
  const [file, duplicate] = (await Promise.all(names.map(openFile))).filter(
    (file) => file !== undefined,
  );
  if (file && duplicate)
    throw new InvalidInputError(`There is both ${file.name} and ${duplicate.name}. Remove one`);
  return file;
}

export const SETTINGS_FILE = "countersign.yaml";

/** The accepted names of each workspace file. The first is used when writing it. */
export const WORKSPACE_FILE_NAMES = {
  yaml: [SETTINGS_FILE, "countersign.yml"],
  people: ["people.csv", "people.xlsx"],
  suppliers: ["suppliers.csv", "suppliers.xlsx"],
  catalogue: ["catalogue.csv", "catalogue.xlsx", "catalog.csv", "catalog.xlsx"],
  budgets: ["budgets.csv", "budgets.xlsx"],
} as const;

async function loadSanctionsList(
  name: string,
  openFile: FileOpener,
  fallback?: Workspace,
): Promise<SanctionsList> {
  const list = fallback?.lists.find((list) => list.name === name);
  if (isOfficialList(name)) return list ?? loadSavedListVersion(name, ListedParty, openFile);
  return list && !(await openFile(name))
    ? list
    : { name, entries: await readSanctionsList(name, openFile) };
}

async function openSettingsFile(openFile: FileOpener, fallback?: Workspace): Promise<InputFile> {
  const file = await openUniqueFile(openFile, WORKSPACE_FILE_NAMES.yaml);
  if (file) return file;
  if (fallback) return { name: SETTINGS_FILE, bytes: Buffer.from(fallback.yaml) };
  throw new InvalidInputError(`The workspace has no ${SETTINGS_FILE}`);
}

/** Reads only the countersign.yaml of a workspace directory. */
export const readWorkspaceSettings = async (openFile: FileOpener): Promise<Settings> =>
  readSettings(await openSettingsFile(openFile));

/** Like `Promise.all`, but merges every `InvalidInputError` into one. */
async function settleAllReads<T extends readonly unknown[] | []>(
  reads: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  const errors = (await Promise.allSettled(reads)).flatMap((result) =>
    result.status === "rejected" && result.reason instanceof InvalidInputError
      ? [result.reason.message]
      : [],
  );
  if (errors.length > 0) throw new InvalidInputError([...new Set(errors)].join("\n"));
  return Promise.all(reads);
}

/**
 * Reads and validates a workspace directory. Throws an `InvalidInputError` that names each invalid
 * file and row. A missing file is taken from `fallback`, and validated along with the others.
 */
export async function readWorkspace(
  openFile: FileOpener,
  fallback?: Workspace,
): Promise<Workspace> {
  const yaml = await openSettingsFile(openFile, fallback);
  const settings = readSettings(yaml);

  async function readWorkspaceTable<Name extends TableName, T extends Workspace[Name][number]>(
    name: Name,
    columns: Column[],
    schema: z.ZodType<T>,
    likelyCurrencies: TableOptions["likelyCurrencies"] = () => [settings.currency],
  ): Promise<NamedTable<T>> {
    const file = await openUniqueFile(openFile, WORKSPACE_FILE_NAMES[name]);
    if (!file) {
      // Rows are numbered as in a download, and copied because `linkTables` mutates them.
      const rows = fallback?.[name].map((row, index) => ({
        row: index + 2,
        values: { ...row } as T,
      }));
      return { name: WORKSPACE_FILE_NAMES[name][0], rows: rows ?? [] };
    }
    const options = { locale: settings.company.locale, likelyCurrencies };
    return { name: file.name, rows: await readTable(file, columns, schema, options) };
  }

  async function readPeople(): Promise<NamedTable<Person>> {
    const people = await readWorkspaceTable("people", PEOPLE_COLUMNS, PersonRow);
    if (people.rows.length > 0) return people;
    throw new InvalidInputError(
      `The workspace needs ${people.name}, with an id, name and email for each person`,
    );
  }

  const suppliersPromise = readWorkspaceTable("suppliers", SUPPLIER_COLUMNS, SupplierRow);

  async function readCatalogue(): Promise<NamedTable<Offer>> {
    const findSuppliers = createEntryLookup(await suppliersPromise.then(listRowValues, () => []));
    return readWorkspaceTable("catalogue", CATALOGUE_COLUMNS, Offer, ({ supplier }) => [
      findSuppliers(String(supplier))[0]?.currency,
      settings.currency,
    ]);
  }

  const [people, suppliers, catalogue, budgets, lists, ecb] = await settleAllReads([
    readPeople(),
    suppliersPromise,
    readCatalogue(),
    readWorkspaceTable("budgets", BUDGET_COLUMNS, buildBudgetRowSchema(settings.currency)),
    settleAllReads(
      [...new Set(settings.sanctions)].map((name) => loadSanctionsList(name, openFile, fallback)),
    ),
    settings.dailyRates &&
      (fallback?.ecb ?? loadSavedListVersion(settings.dailyRates, EuroRate, openFile)),
  ]);
  linkTables({ people, suppliers, catalogue, budgets }, settings.approvals, yaml.name);
  settings.rollout = linkRollout(settings.rollout, { people, budgets }, yaml.name);
  return {
    settings,
    yaml: decodeYamlText(yaml),
    people: listRowValues(people),
    suppliers: listRowValues(suppliers),
    catalogue: listRowValues(catalogue),
    budgets: listRowValues(budgets),
    lists,
    ...(ecb && { ecb }),
  };
}
