import { describe, expect, test } from "@jest/globals";
import { readWorkspace } from "../../../../lib/parsing/workspace/workspace.ts";
import { loadExampleWorkspace } from "../../../support/workspace.ts";
import { createFile, createWorkbook } from "./sample-files.ts";

const YAML = "company:\n  name: Example\ncurrency: EUR\n";
const PEOPLE = "id,name,email\nann,Ann,ann@example.com\n";
const SUPPLIERS = "id,name,currency\nalder,Alder Ltd,CAD\n";

function readTestWorkspace(overrides) {
  const files = { "countersign.yaml": YAML, "people.csv": PEOPLE, ...overrides };
  return readWorkspace(async (name) => files[name] && createFile(name, files[name]));
}

describe("a workspace", () => {
  test("needs only its settings and its people", async () => {
    expect(await readTestWorkspace({})).toMatchObject({
      people: [{ id: "ann", roles: [] }],
      suppliers: [],
      catalogue: [],
      budgets: [],
      lists: [],
    });
  });

  test("canonicalizes each reference", async () => {
    const workspace = await readTestWorkspace({
      "countersign.yaml": `${YAML}approvals:\n  - role: Budget Owner\n    cost center: eng\n    new supplier: yes\n`,
      "people.csv":
        "id,name,email,role,manager,cost center\nann,Ann,ann@example.com,Buyer; finance lead,BOB,eng\n" +
        "bob,Bob,bob@example.com,budget owner,ann@example.com,",
      "suppliers.csv": "id,name,currency,status\nalder,Alder Ltd,CAD,Blocked",
      "catalogue.csv": "sku,description,vendor,price\nA,Chair,alder ltd,$5",
      "budgets.csv": "cost centre,amount,owner\nENG,€100,Ann",
    });
    expect(workspace).toMatchObject({
      settings: { approvals: [{ role: "budget-owner", costCentre: "ENG", newSupplier: true }] },
      people: [
        { roles: ["buyer", "finance", "lead"], manager: "bob", costCentre: "ENG" },
        { roles: ["budget-owner"], manager: "ann" },
      ],
      suppliers: [{ status: "blocked" }],
      catalogue: [{ supplier: "alder", price: "5", currency: "CAD" }],
      budgets: [{ costCentre: "ENG", amount: "100", spent: "0", owner: "ann" }],
    });
  });

  test("a supplier is new if its status is blank, and approved if there is no status column", async () => {
    const readStatuses = async (table) =>
      (await readTestWorkspace({ "suppliers.csv": table })).suppliers.map(({ status }) => status);
    expect(await readStatuses("id,name,status\na,A,\nb,B,approved\nc,C,-\n,,")).toEqual([
      "new",
      "approved",
      "new",
    ]);
    expect(await readStatuses("id,name\na,A")).toEqual(["approved"]);
  });

  test("reads a supplier's freight, and from what amount it is free", async () => {
    const table = "id;name;currency;Freight;Free from\na;A;EUR;12,50 €;1.500,00\nb;B;GBP;;";
    const [a, b] = (await readTestWorkspace({ "suppliers.csv": table })).suppliers;
    expect(a).toMatchObject({ freight: "12.50", freeFrom: "1500.00", currency: "EUR" });
    expect(b).not.toHaveProperty("freight");
    await expect(readTestWorkspace({ "suppliers.csv": table.replace("€", "$") })).rejects.toThrow(
      "is in $",
    );
  });

  test("normalizes hand-written setting values", async () => {
    const { settings } = await readTestWorkspace({
      "countersign.yaml":
        "company:\n  name: Example\n  locale: de-DE\ncurrency: eur\ntax: 19%\nrates:\n  USD: 0,90\n  GBP: 1.185\n" +
        "sanctions:\napprovals:\n  - role: finance\n    above: 10.000\n    costCentre: 0410\n",
    });
    expect(settings).toMatchObject({
      tax: "19",
      rates: { USD: "0.90", GBP: "1.185" },
      approvals: [{ above: "10000", costCentre: "0410" }],
    });
  });

  test("accepts Excel tables and a sanctions list", async () => {
    const { bytes } = await createWorkbook("", {
      Sheet1: [
        ["Cost centre", "Budget"],
        [4100, 2500.5],
      ],
    });
    expect(
      await readTestWorkspace({
        "countersign.yaml": `${YAML}sanctions: [own.csv]`,
        "own.csv": "id,name\nB-1,Elmshadow",
        "budgets.xlsx": bytes,
      }),
    ).toMatchObject({
      budgets: [{ costCentre: "4100", amount: "2500.5" }],
      lists: [{ name: "own.csv", entries: [{ names: ["Elmshadow"] }] }],
    });
  });

  test.each([
    ["countersign.yaml", undefined, "has no countersign.yaml"],
    ["countersign.yaml", `${YAML}aprovals: []`, "line 4: aprovals is not a known field"],
    ["countersign.yaml", `${YAML}aprovals:`, "line 4: aprovals is not a known field"],
    [
      "countersign.yaml",
      `${YAML}approvals:\n  - role: a\n    above: $5`,
      "line 6: approvals[0].above must be a number",
    ],
    ["countersign.yaml", `${YAML}currency: USD`, "line 4: Map keys must be unique"],
    ["countersign.yaml", `${YAML}rates:\n  EUR: 2`, "line 5: rates.EUR must be 1"],
    ["countersign.yaml", `${YAML}rates: ECB`, "line 4: for the ECB's rates, write dailyRates: ecb"],
    ["countersign.yaml", `${YAML}mirror: http://example.com`, "line 4: mirror must be an https"],
    ["people.csv", undefined, "needs people.csv"],
    ["people.xlsx", "PK", "both people.csv and people.xlsx"],
    ["people.csv", `${PEOPLE}ANN,Other,other@example.com`, 'row 3: id "ANN" is also in row 2'],
    [
      "people.csv",
      `${PEOPLE}bob,Bob,Ann@example.com`,
      'row 3: email "ann@example.com" is also in row 2',
    ],
    [
      "people.csv",
      "id,name,email,deputy\na,A,a@example.com,b",
      'row 2: deputy "b" is not in people.csv',
    ],
    ["suppliers.csv", "id,name,stauts\na,A,blocked", 'row 1: the column "stauts" is not known'],
    ["suppliers.csv", "id,name,Blocked?\na,A,yes", 'row 1: the column "Blocked?" is not known'],
    [
      "suppliers.csv",
      "id,name,status\na,A,banned",
      'row 2: status "banned" must be one of approved',
    ],
    [
      "catalogue.csv",
      "sku,description,supplier,price\nA,Chair,elm,1",
      'row 2: supplier "elm" is not in suppliers.csv',
    ],
    ["budgets.csv", "cost centre,amount\nENG,£5", "must be EUR"],
    [
      "budgets.csv",
      "cost centre,amount,from,until\nENG,1,2027-02-01,2027-01-01",
      "until 2027-01-01 is before from",
    ],
    [
      "budgets.csv",
      "cost centre,amount,from,until\nENG,1,,2027-06-30\neng,1,2027-06-30,",
      "row 3: this budget for ENG overlaps the one in row 2",
    ],
  ])("rejects %s containing %j", (name, content, message) =>
    expect(readTestWorkspace({ [name]: content })).rejects.toThrow(message),
  );

  test("reports several problems in one error", async () => {
    const workspacePromise = readTestWorkspace({
      "suppliers.csv": `${SUPPLIERS}birch,,EUR`,
      "catalogue.csv": "sku,description,supplier,price\nA,Chair,alder,free\nB,Desk,alder,-1",
    });
    await expect(workspacePromise).rejects.toHaveProperty(
      "message",
      "suppliers.csv, row 3: name is missing\n" +
        'catalogue.csv, row 2: price "free" is not a number\n' +
        `catalogue.csv, row 3: price "-1" can't be negative`,
    );
  });
});

describe("an approval step's category", () => {
  const loadWithCategory = (category) =>
    loadExampleWorkspace({
      "countersign.yaml": (text) =>
        text.replace("- role: buyer", `- { role: buyer, category: ${category} }`),
    });

  test.each(["computng", "Comptuing", "labs", "stationary"])(
    "%s is rejected as misspelt",
    async (category) => {
      await expect(loadWithCategory(category)).rejects.toThrow(
        `countersign.yaml: the buyer step is for the category "${category}", but catalogue.csv has`,
      );
    },
  );

  test.each(["COMPUTING", "software", "law", "consulting"])("%s is accepted", async (category) => {
    const { settings } = await loadWithCategory(category);
    expect(settings.approvals[0].category.toLowerCase()).toBe(category.toLowerCase());
  });
});

test("a step for a misspelt cost centre is rejected, since it would never apply", async () => {
  const yaml = `${YAML}approvals: [{ role: finance, costCentre: OSP }]`;
  await expect(loadExampleWorkspace({ "countersign.yaml": yaml })).rejects.toThrow(
    'the finance step is for the cost centre "OSP", but budgets.csv has "OPS"',
  );
});
