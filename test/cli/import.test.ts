import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, jest, test } from "@jest/globals";
import { importCommand } from "../../cli/commands/import.ts";
import { loadWorkspace } from "../../cli/files.ts";
import { startFakeErpnext } from "../functions/tools/erp/erpnext-server.ts";
import {
  appendLine,
  createWorkspaceDirectory,
  type WorkspaceChanges,
} from "../support/workspace.ts";

/**
 * Creates the example workspace and a fake ERPNext that has Alder, its chair at 179.50,
 * `suppliers` and `prices`.
 */
async function setupImport(
  changes: WorkspaceChanges,
  suppliers: object[] = [],
  prices: any[] = [],
) {
  const { tables, settings, secret } = await startFakeErpnext();
  tables.Supplier.push(...suppliers.map((supplier) => ({ ...tables.Supplier[0], ...supplier })));
  tables["Item Price"].push(...prices.map((price) => ({ ...tables["Item Price"][0], ...price })));
  tables.Item.push(...prices.map(({ item_code }) => ({ ...tables.Item[0], name: item_code })));
  const directory = await createWorkspaceDirectory({
    "countersign.yaml": appendLine(`erp: ${JSON.stringify(settings)}`),
    "secrets.json": JSON.stringify({ "erp/127.0.0.1": secret }),
    ...changes,
  });
  async function runImport(...extraArgs: string[]) {
    const logSpy = jest.spyOn(console, "log").mockImplementation(() => undefined);
    try {
      const args = [
        "--workspace",
        directory,
        "--secrets",
        join(directory, "secrets.json"),
        "--json",
        ...extraArgs,
      ];
      await importCommand.parseAsync(args, { from: "user" });
      return JSON.parse(logSpy.mock.calls[0][0]);
    } finally {
      logSpy.mockRestore();
    }
  }
  return {
    directory,
    runImport,
    readText: (name: string) => readFile(join(directory, name), "utf8"),
  };
}

test("a dry run previews the import, and a second import changes nothing", async () => {
  const { runImport, readText } = await setupImport(
    {},
    [{ name: "SUP-2", supplier_name: "Dogwood Ltd", email_id: "a@x.example, b@x.example" }],
    [
      { item_code: "INK", item_name: "Ink, black", supplier: "SUP-2", price_list_rate: 1.125 },
      { item_code: "OLD", valid_upto: "2021-01-01" },
      { item_code: "PPR-A4", uom: "Box" },
    ],
  );
  const originalCatalogue = await readText("catalogue.csv");
  const preview = await runImport("--dry-run");
  expect(preview).toEqual({
    suppliers: ["Supplier SUP-2 (Dogwood Ltd) is added as new"],
    catalogue: [
      "CHR-100 from alder goes from 189.00 to 179.50",
      "INK from SUP-2 is added at EUR 1.125",
    ],
    skipped: ["PPR-A4 from alder: the ERP's price is per Box, and the catalogue's per ream"],
    written: [],
  });
  expect(await readText("catalogue.csv")).toBe(originalCatalogue);

  expect(await runImport()).toEqual({ ...preview, written: ["suppliers.csv", "catalogue.csv"] });
  expect(await readText("catalogue.csv")).toBe(
    `${originalCatalogue.replace("189.00", "179.50")}INK,"Ink, black",SUP-2,each,1.1250,EUR,,,,,,\n`,
  );
  expect(await runImport()).toMatchObject({ suppliers: [], catalogue: [], written: [] });
});

test("an import blocks suppliers but never unblocks one, whether matched by name, id or VAT number", async () => {
  const { directory, runImport } = await setupImport(
    {
      "suppliers.csv":
        "id,name,status,email,vat number\nalder,ALDER office supplies ltd,blocked,,\nbirch,Birch,blocked,,DE 123\ncedar,Cedar,preferred,ours@cedar.example,\n",
    },
    [
      { name: "SUP-2", supplier_name: "Birch Reborn", tax_id: "DE123" },
      { name: "birch", supplier_name: "Birch Two" },
      { name: "SUP-3", supplier_name: "Cedar", on_hold: 1, email_id: "theirs@cedar.example" },
    ],
  );
  expect((await runImport("--approved")).skipped).toHaveLength(2);
  const { suppliers } = await loadWorkspace(directory);
  expect(suppliers.map(({ status }) => status)).toEqual(["blocked", "blocked", "blocked"]);
  expect(suppliers[2].email).toBe("ours@cedar.example");
});

test("a table keeps its columns, notes and decimal commas, and no cell becomes a formula", async () => {
  const { directory, runImport, readText } = await setupImport(
    {
      "suppliers.csv": "Vendor code;Vendor\r\nalder;Alder Office Supplies Ltd\r\n",
      "catalogue.csv":
        'sep=;\nOur prices\n\nPart number;Item;Vendor;Price;Notes\n\n"=""007""";Pen;alder;1,25;"two\nlines"\nCHR-100;Chair;alder;1.189,00;\n',
    },
    [{ name: "SUP-2", supplier_name: "=Łódź()" }],
  );
  await runImport();
  expect(await readText("catalogue.csv")).toBe(
    'sep=;\nOur prices\n\nPart number;Item;Vendor;Price;Notes;currency\n\n"=""007""";Pen;alder;1,25;"two\nlines";\nCHR-100;Chair;alder;179,50;;EUR\n',
  );
  expect(await readText("suppliers.csv")).toContain('\r\nSUP-2;"\t=Łódź()";');
  expect((await loadWorkspace(directory)).suppliers).toMatchObject([
    { status: "approved" },
    { name: "=Łódź()", status: "new" },
  ]);
});

test("an import creates missing tables from every page of ERP results", async () => {
  const prices = Array.from({ length: 1200 }, (_, index) => ({ item_code: `A-${index}` }));
  const { directory, runImport } = await setupImport({}, [], prices);
  for (const name of ["suppliers.csv", "catalogue.csv"]) await rm(join(directory, name));
  await runImport("--approved");
  expect(await loadWorkspace(directory)).toMatchObject({
    suppliers: [{ id: "SUP-1", status: "approved", country: "IE" }],
    catalogue: { length: 1201 },
  });
});

test.each([
  ['{"erp/elsewhere.example": {}}', "erp/127.0.0.1 is missing"],
  ['{"erp/127.0.0.1": {"apiKey": "key", "apiSecret": "old"}}', "does not accept the credentials"],
  ["apiSecret=hunter2", /is not JSON$/],
])("the secrets file %s produces a clear error", async (secrets, message) => {
  const { directory, runImport } = await setupImport({});
  await writeFile(join(directory, "secrets.json"), secrets);
  await expect(runImport()).rejects.toThrow(message);
});
