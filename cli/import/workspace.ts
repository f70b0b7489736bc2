import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InvalidInputError, parseInput } from "../../contracts/invalid-input.ts";
import type { ErpCatalogue, ErpSettings } from "../../contracts/workspace/erp.ts";
import { connectToErp, type SecretReader } from "../../functions/tools/erp/connect.ts";
import { CATALOGUE_COLUMNS, SUPPLIER_COLUMNS } from "../../lib/parsing/files/columns.ts";
import { decodeFileText, type InputFile } from "../../lib/parsing/files/file.ts";
import { readWorkspace } from "../../lib/parsing/workspace/workspace.ts";
import { toLocalDate } from "../../lib/values/calendar.ts";
import { createFileOpener, loadWorkspace, readInputFile } from "../files.ts";
import { planMerge } from "./merge.ts";
import { applyTableEdits } from "./table.ts";

/** One line for each change, skipped entry and written file. */
export type ImportReport = Record<"suppliers" | "catalogue" | "skipped" | "written", string[]>;

/** Suppliers come first, so that the workspace stays valid if the second write fails. */
const TABLES = [
  { table: "suppliers", stems: ["suppliers"], columns: SUPPLIER_COLUMNS, empty: "id,name\n" },
  {
    table: "catalogue",
    stems: ["catalogue", "catalog"],
    columns: CATALOGUE_COLUMNS,
    empty: "sku,description,supplier,price\n",
  },
] as const;

async function loadSecretsFile(path: string): Promise<SecretReader> {
  const text = decodeFileText(await readInputFile(path));
  let secrets: Record<string, unknown> | null;
  try {
    secrets = JSON.parse(text) as typeof secrets;
  } catch {
    // The parser's own error message would quote the secret.
    throw new InvalidInputError(`${path} is not JSON`);
  }
  return async (name, schema) => parseInput(schema, secrets?.[name], `${path}: ${name}`);
}

async function fetchErpCatalogue(erp: ErpSettings, secrets: SecretReader): Promise<ErpCatalogue> {
  try {
    return await (await connectToErp(erp, secrets)).readCatalogue();
  } catch (error) {
    if (error instanceof InvalidInputError) throw error;
    throw new InvalidInputError(
      `Nothing was imported from ${erp.url}: ${(error as Error).message}`,
    );
  }
}

/** Imports the ERP's data into `directory`. Writes nothing unless the edited workspace is valid. */
export async function importErpCatalogue(
  directory: string,
  options: { secrets: string; approved?: boolean; dryRun?: boolean },
): Promise<ImportReport> {
  const workspace = await loadWorkspace(directory);
  const { erp, company } = workspace.settings;
  if (!erp)
    throw new InvalidInputError("countersign.yaml names no ERP. Add erp, with its system and url");
  const plan = planMerge(
    workspace,
    await fetchErpCatalogue(erp, await loadSecretsFile(options.secrets)),
    {
      status: options.approved ? "approved" : "new",
      today: toLocalDate(new Date().toISOString(), company.timeZone),
    },
  );

  const openWorkspaceFile = createFileOpener(directory);
  const editedFiles: InputFile[] = [];
  for (const { table, stems, columns, empty } of TABLES) {
    if (plan[table].length === 0) continue;
    const existingFiles = await Promise.all(
      stems.flatMap((stem) => [
        openWorkspaceFile(`${stem}.csv`),
        openWorkspaceFile(`${stem}.xlsx`),
      ]),
    );
    const file = existingFiles.find(Boolean) ?? { name: `${table}.csv`, bytes: Buffer.from(empty) };
    editedFiles.push(await applyTableEdits(file, columns, plan[table]));
  }
  await readWorkspace(
    async (name) =>
      editedFiles.find((file) => file.name.toLowerCase() === name) ?? openWorkspaceFile(name),
  ).catch((error: unknown) => {
    if (!(error instanceof InvalidInputError)) throw error;
    throw new InvalidInputError(
      `Nothing was imported, since the result would not read:\n${error.message}`,
    );
  });

  const filesToWrite = options.dryRun ? [] : editedFiles;
  for (const { name, bytes } of filesToWrite) {
    await writeFile(join(directory, `.${name}.new`), bytes);
    await rename(join(directory, `.${name}.new`), join(directory, name));
  }
  return {
    suppliers: plan.suppliers.map(({ summary }) => summary),
    catalogue: plan.catalogue.map(({ summary }) => summary),
    skipped: plan.skipped,
    written: filesToWrite.map(({ name }) => name),
  };
}
