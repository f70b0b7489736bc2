import { Command } from "commander";
import type { ImportReport } from "../import/workspace.ts";

interface ImportOptions {
  workspace: string;
  secrets: string;
  approved?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

function formatImportReport(
  { suppliers, catalogue, skipped, written }: ImportReport,
  { dryRun }: ImportOptions,
): string {
  const changes = [...suppliers, ...catalogue];
  const outcome = dryRun ? "Nothing was written." : `Wrote ${written.join(" and ")}.`;
  return [
    ...changes,
    ...skipped.map((reason) => `Skipped ${reason}`),
    changes.length === 0
      ? "There is nothing to change."
      : `Changes: ${suppliers.length} to suppliers, ${catalogue.length} to the catalogue. ${outcome}`,
  ].join("\n");
}

export const importCommand = new Command("import")
  .description("merge the ERP's suppliers and prices into a workspace")
  .requiredOption("--workspace <dir>", "the workspace folder, whose countersign.yaml names the ERP")
  .requiredOption("--secrets <file>", 'JSON that holds the ERP\'s credentials under "erp/HOST"')
  .option("--approved", "add suppliers as approved, and not as new")
  .option("--dry-run", "show the changes, and write nothing")
  .option("--json", "print JSON")
  .action(async (options: ImportOptions) => {
    const { importErpCatalogue } = await import("../import/workspace.ts");
    const report = await importErpCatalogue(options.workspace, options);
    console.log(
      options.json ? JSON.stringify(report, null, 2) : formatImportReport(report, options),
    );
  });
