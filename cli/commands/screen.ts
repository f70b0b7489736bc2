import { Command } from "commander";
import type { ScreenOptions } from "../screen-names.ts";

const collectFiles = (file: string, files: string[] = []): string[] => [...files, file];

export const screenCommand = new Command("screen")
  .description("screen a name, or a table of names, against sanctions lists")
  .argument("<file-or-name>", "a CSV, Excel or text file of names, or one name in quotes")
  .requiredOption("--list <file>", "a sanctions list; repeat it for several", collectFiles)
  .option("--column <header>", "the column that holds the names")
  .option("--name", "take the argument as a name, even if it looks like a file")
  .option("--json", "print JSON")
  .addHelpText(
    "after",
    `
A list is OFAC's SDN.CSV (with ALT.CSV beside it), the US consolidated CSV, the EU or
UN XML, the UK CSV or XML, or your own table with the columns id, name and country.

Exits with 0 if every name is clear, 1 on any hit, and 2 if it could not screen.

Examples:
  countersign screen "Elmshadow Maritime Trading" --list blocked-parties.csv
  countersign screen suppliers.csv --list ofac/SDN.CSV --list un.xml --json`,
  )
  .action(async (subject: string, options: ScreenOptions) => {
    const { screenNames } = await import("../screen-names.ts");
    await screenNames(subject, options);
  });
