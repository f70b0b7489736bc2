import { Command } from "commander";

export const designCommand = new Command("design")
  .description("print the system's design document, in Markdown")
  .requiredOption("--workspace <dir>", "the workspace folder")
  .option("--json", "print it as {markdown}")
  .action(async (options: { workspace: string; json?: boolean }) => {
    const { loadWorkspace } = await import("../files.ts");
    const { renderDesignDocument } = await import("../design/document.ts");
    const markdown = renderDesignDocument(await loadWorkspace(options.workspace));
    console.log(options.json ? JSON.stringify({ markdown }) : markdown);
  });
