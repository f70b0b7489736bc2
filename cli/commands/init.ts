import { join } from "node:path";
import { Command } from "commander";
import cdk from "../../cdk.json" with { type: "json" };
import { InvalidInputError } from "../../contracts/invalid-input.ts";

/** With -c, npx finds the command in a project or on the PATH, and never downloads one. */
const CDK_CONFIG = {
  ...cdk,
  app: 'npx -c "countersign cdk-app"',
  context: { workspace: ".", ...cdk.context },
};

const TEMPLATE_FILES = {
  "countersign.yaml": `company:
  name: Your Company
  timeZone: UTC # decides a request's date, such as Europe/Dublin
  # email: purchasing@example.com # the sender of all mail
  # locale: en-IE # decides what 03/04 and 1,500 mean where a file leaves it open

currency: EUR # approval limits and budgets are in this currency, before tax
tax: 0 # percent, for lines that state none

approvals: # a request needs every step that applies, in this order
  - role: buyer
  - role: manager # the requester's own
    above: 1500
  - role: finance
    above: 10000
`,
  "people.csv": `id,name,email,roles,manager,cost centre,deputy
requester,Example Requester,requester@example.com,,manager,GENERAL,
buyer,Example Buyer,buyer@example.com,buyer,manager,GENERAL,
manager,Example Manager,manager@example.com,,finance,GENERAL,
finance,Example Finance,finance@example.com,finance,owner,GENERAL,
owner,Example Owner,owner@example.com,owner lead,finance,GENERAL,
`,
  "suppliers.csv": `id,name,country,currency,email,status
office,Example Office Supplies,IE,EUR,orders@office.example,approved
`,
  "catalogue.csv": `sku,description,supplier,unit,price,category
CHR-100,Office chair,office,each,189.00,furniture
PPR-A4,A4 copy paper,office,ream,4.35,stationery
`,
  "budgets.csv": `cost centre,amount,from,until,spent,owner
GENERAL,50000,,,0,manager
`,
  "request.json": `{ "costCentre": "GENERAL", "lines": [{ "sku": "CHR-100", "quantity": 2 }] }
`,
  "cdk.json": `${JSON.stringify(CDK_CONFIG, null, 2)}\n`,
};

async function runInit(directory: string, { json }: { json?: boolean }): Promise<void> {
  const { WORKSPACE_FILE_NAMES } = await import("../../lib/parsing/workspace/workspace.ts");
  const { createFileOpener, saveFile } = await import("../files.ts");
  const files = Object.keys(TEMPLATE_FILES);
  const reservedNames = new Set([...files, ...Object.values(WORKSPACE_FILE_NAMES).flat()]);
  const existingNames = (
    await Promise.all([...reservedNames].map(createFileOpener(directory)))
  ).flatMap((file) => file?.name ?? []);
  if (existingNames.length > 0)
    throw new InvalidInputError(
      `${directory} has ${existingNames.join(", ")} already. Nothing was written. Name another folder.`,
    );
  for (const [name, text] of Object.entries(TEMPLATE_FILES))
    await saveFile(join(directory, name), text, "wx");

  const advice = [
    `Wrote ${files.join(", ")} in ${directory}. Put your own people, suppliers, prices and budgets there, and try:`,
    `  countersign check ${join(directory, "request.json")} --workspace ${directory}`,
    `  countersign start --workspace ${directory}`,
    `To put it on AWS, run "npx aws-cdk deploy" in ${directory}.`,
  ];
  console.log(json ? JSON.stringify({ folder: directory, files }, null, 2) : advice.join("\n"));
}

export const initCommand = new Command("init")
  .description("write a small starting workspace, overwriting nothing")
  .argument("<dir>", "the folder, which is made if it is not there")
  .option("--json", "print JSON")
  .action(runInit);
