import { Command } from "commander";
import type { UpdateOptions } from "../lists-update.ts";

const updateCommand = new Command("update")
  .description("download the official lists and rates that a workspace names, into its folder")
  .requiredOption("--workspace <dir>", "the folder with countersign.yaml")
  .option("--force", "take a download even if it is much smaller or older than the saved one")
  .option("--json", "print JSON")
  .addHelpText(
    "after",
    `
In countersign.yaml, "sanctions" may name ofac, us, eu, uk and un, and "dailyRates" ecb.
Each is saved as lists/NAME.json. A download that fails leaves the saved one as it is.

Exits with 0 if all were updated, 1 if any was not, and 2 for a wrong call.

Example:
  countersign lists update --workspace ./our-company`,
  )
  .action(async (options: UpdateOptions) => {
    const { updateLists } = await import("../lists-update.ts");
    await updateLists(options);
  });

export const listsCommand = new Command("lists")
  .description("keep the official sanctions lists and the ECB's rates fresh")
  .addCommand(updateCommand);
