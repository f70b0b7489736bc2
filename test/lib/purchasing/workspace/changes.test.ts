import { expect, test } from "@jest/globals";
import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import type { Workspace } from "../../../../contracts/workspace/workspace.ts";
import { cleanText } from "../../../../lib/parsing/files/sheet.ts";
import { readWorkspace } from "../../../../lib/parsing/workspace/workspace.ts";
import { diffWorkspaces } from "../../../../lib/purchasing/workspace/difference.ts";
import {
  extractVersionStamp,
  listWorkspaceFiles,
  serializeWorkspaceFile,
} from "../../../../lib/purchasing/workspace/downloads.ts";
import { mergeWorkspaces } from "../../../../lib/purchasing/workspace/merge.ts";
import {
  hasProposerAndSigner,
  listChangeSigners,
} from "../../../../lib/purchasing/workspace/permissions.ts";
import {
  appendLine,
  loadExampleWorkspace,
  type WorkspaceChanges,
} from "../../../support/workspace.ts";

const exampleWorkspace = await loadExampleWorkspace();
const createReplacer = (from: string, to: string) => (text: string) => text.replace(from, to);

const exportAndReload = (workspace: Workspace) =>
  readWorkspace(async (name) => {
    const text = serializeWorkspaceFile(workspace, name, 7);
    if (text === undefined) return undefined;
    const { file, version } = await extractVersionStamp({ name, bytes: Buffer.from(text) });
    expect(version).toBe("7");
    return file;
  });

const TEXT_FRAGMENTS =
  `= + - @ ＝ ' " ; , | 0 007 1 2 . / E+ 1.2E+10 Mar Total VAT % # #N/A — true none a é \\ sep=`.split(
    " ",
  );
const edgeCaseTextArbitrary = fc
  .array(fc.constantFrom(...TEXT_FRAGMENTS, " "), { minLength: 1, maxLength: 5 })
  .map((fragments) => cleanText(fragments.join("")))
  .filter((text) => text !== "" && text === cleanText(text));
const amountArbitrary = fc.constantFrom(
  "0",
  "1.500",
  "1500",
  "0.125",
  "189.00",
  "12.345",
  "1234567.5",
  "1.5289",
);

test("any table's download parses back to the same values and contains no formula", async () => {
  const locales = [undefined, "en-IE", "de-DE", "fr-FR", "de-CH", "en-IN", "ar-EG"];
  const inputArbitrary = fc.record({
    locale: fc.constantFrom(...locales),
    texts: fc.array(edgeCaseTextArbitrary, { minLength: 4, maxLength: 4 }),
    price: amountArbitrary,
    tax: fc.constantFrom("0", "0.5", "5.500", "23"),
  });
  await fc.assert(
    fc.asyncProperty(
      inputArbitrary,
      async ({ locale, texts: [id, name, label, supplierName], price, tax }) => {
        const workspace: Workspace = {
          ...(await loadExampleWorkspace({
            "countersign.yaml": createReplacer("locale: en-IE", `locale: ${locale ?? ""}`),
          })),
          people: [
            { id, name, email: "a@example.com", roles: ["budget", "owner"], costCentre: label },
          ],
          suppliers: [{ id, name: supplierName, status: "new", freight: price }],
          catalogue: [
            {
              sku: name,
              description: label,
              supplier: id,
              unit: supplierName.slice(0, 40),
              price,
              tax,
              validUntil: "2027-03-04",
            },
          ],
          budgets: [{ costCentre: label, amount: price, spent: "0" }],
        };
        expect(await exportAndReload(workspace)).toEqual(workspace);
        for (const delimiter of [",", ";"]) {
          const options = {
            delimiter,
            bom: true,
            relax_quotes: true,
            relax_column_count: true,
            skip_records_with_error: true,
          };
          const cells = ["people.csv", "catalogue.csv"].flatMap((file) =>
            parse(serializeWorkspaceFile(workspace, file)!, options).flat(),
          );
          expect(cells.filter((cell) => /^[=+\-@＝]/.test(cell))).toEqual([]);
        }
      },
    ),
    { seed: 1, numRuns: 50 },
  );
}, 60_000);

test("a download uses the company's locale and preserves a literal leading apostrophe", async () => {
  const germanWorkspace = await loadExampleWorkspace({
    "countersign.yaml": createReplacer("en-IE", "de-DE"),
    "catalogue.csv": "sku,description,supplier,price,tax\n0410,'t Hooft chair,alder,4.35,5.5",
  });
  expect(serializeWorkspaceFile(germanWorkspace, "catalogue.csv")).toContain(
    "\n'0410;'t Hooft chair;alder;4,35;each;;5,5%;",
  );
  expect(listWorkspaceFiles(exampleWorkspace)).toContain("blocked-parties.csv");
  expect(await exportAndReload(exampleWorkspace)).toEqual(exampleWorkspace);
});

test("a diff names each changed row and setting, and treats 189 as equal to 189.00", async () => {
  const changedWorkspace = await loadExampleWorkspace({
    "countersign.yaml": createReplacer("above: 10000", "above: 90000"),
    "catalogue.csv": (text) => text.replace("189.00", "189").replace("3.90", "3.80"),
    "blocked-parties.csv": (text) => text.replace(/B-1.*\n/, ""),
  });
  expect(diffWorkspaces(exampleWorkspace, changedWorkspace)).toMatchObject([
    {
      file: "countersign.yaml",
      rows: [{ name: "approvals[2].above", fields: [{ after: "90000" }] }],
    },
    {
      file: "catalogue.csv",
      rows: [
        {
          name: "PPR-A4 · alder · 100",
          fields: [{ field: "price", before: "3.90", after: "3.80" }],
        },
      ],
    },
    { file: "blocked-parties.csv", rows: [{ kind: "removed", name: "B-1" }] },
  ]);
});

const mergeWithExample = async (proposed: WorkspaceChanges, current: WorkspaceChanges) =>
  mergeWorkspaces({
    base: exampleWorkspace,
    proposed: await loadExampleWorkspace(proposed),
    current: await loadExampleWorkspace(current),
  });

test("changes to different rows merge, changes to the same row conflict, and the result is validated", async () => {
  const [engChange, opsChange] = [createReplacer("250000", "1"), createReplacer("40000", "2")];
  const mergeResult = await mergeWithExample(
    { "budgets.csv": engChange },
    { "budgets.csv": opsChange },
  );
  expect(mergeResult).toMatchObject({
    conflicts: [],
    workspace: { budgets: [{ amount: "1" }, { amount: "2" }] },
  });
  expect(
    (
      await mergeWithExample(
        { "budgets.csv": engChange },
        { "budgets.csv": createReplacer("250000", "3") },
      )
    ).conflicts,
  ).toEqual(["ENG · 2026-01-01 in budgets.csv"]);
  await expect(
    mergeWithExample(
      { "suppliers.csv": (text) => text.replace(/damson.*\n/, "") },
      { "catalogue.csv": appendLine("INK,Ink,damson,each,1") },
    ),
  ).rejects.toThrow('supplier "damson" is not in suppliers.csv');
});

test("recording an absence does not conflict with another change to that person's row", async () => {
  const absenceChange = {
    "people.csv": createReplacer("auditor,finance,OPS,,,", "auditor,finance,OPS,owner,2027-01-04,"),
  };
  const roleChangeResult = await mergeWithExample(
    { "people.csv": createReplacer(",auditor,finance", ",lead,finance") },
    absenceChange,
  );
  expect(roleChangeResult.conflicts).toEqual([]);
  expect(roleChangeResult.workspace.people.at(-1)).toMatchObject({
    roles: ["lead"],
    deputy: "owner",
  });
  const deputyChangeResult = await mergeWithExample(
    { "people.csv": createReplacer("auditor,finance,OPS,,,", "auditor,finance,OPS,manager,,") },
    absenceChange,
  );
  expect([
    deputyChangeResult.conflicts,
    deputyChangeResult.workspace.people.at(-1)?.deputy,
  ]).toEqual([[], "manager"]);
  const removalResult = await mergeWithExample(
    { "people.csv": (text) => text.replace(/^auditor.*\n/m, "") },
    absenceChange,
  );
  expect([removalResult.conflicts, removalResult.workspace.people.at(-1)?.id]).toEqual([
    [],
    "owner",
  ]);
});

test.each<[string, string, WorkspaceChanges, string[]]>([
  ["nobody", "buyer-1", { "budgets.csv": createReplacer("40000", "50000") }, ["finance", "owner"]],
  ["its proposer", "finance", { "budgets.csv": createReplacer("40000", "50000") }, ["owner"]],
  [
    "a new role's holder",
    "buyer-1",
    { "people.csv": createReplacer(",finance,owner,", ",finance buyer,owner,") },
    ["owner"],
  ],
  [
    "a new manager",
    "buyer-1",
    { "people.csv": appendLine("new,New,new@example.com,,owner") },
    ["finance"],
  ],
  [
    "a new deputy",
    "buyer-1",
    { "people.csv": createReplacer("ENG,deputy", "ENG,owner") },
    ["finance"],
  ],
  [
    "a new budget owner",
    "buyer-1",
    { "budgets.csv": createReplacer("manager", "owner") },
    ["finance"],
  ],
  [
    "a person who takes over another's row",
    "buyer-1",
    { "people.csv": (text) => text.replace("owner@", "other@").replace("manager@", "owner@") },
    ["finance"],
  ],
  [
    "the only remaining signer",
    "finance",
    { "budgets.csv": createReplacer("manager", "owner") },
    ["owner"],
  ],
])("selects the signers of a change that favours %s", async (_, id, changes, expectedSigners) => {
  expect(listChangeSigners({ id }, exampleWorkspace, await loadExampleWorkspace(changes))).toEqual(
    expectedSigners,
  );
});

test("a workspace can still be changed while it has a signer and someone else to propose", () => {
  const canChangeWithOnly = (...ids: string[]) =>
    hasProposerAndSigner({
      ...exampleWorkspace,
      people: exampleWorkspace.people.filter(({ id }) => ids.includes(id)),
    });
  expect([
    canChangeWithOnly("buyer-1", "owner"),
    canChangeWithOnly("buyer-1", "buyer-2"),
    canChangeWithOnly("owner", "auditor"),
  ]).toEqual([true, false, false]);
});
