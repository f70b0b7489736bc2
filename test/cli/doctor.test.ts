import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { runDoctorChecks } from "../../cli/doctor/run-checks.ts";
import { startLoopbackServer } from "../functions/tools/erp/test-server.ts";
import { runCli } from "../support/cli-process.ts";
import {
  appendLine,
  createWorkspaceDirectory,
  type WorkspaceChanges,
} from "../support/workspace.ts";
import { buildSavedListJson, PRODUCTION_READY_CHANGES } from "./ready-workspace.ts";

/**
 * Creates a production-ready workspace with `changes` applied and a sanctions list that is
 * `listAgeDays` old (no list if null).
 */
async function createReadyWorkspace(
  changes: WorkspaceChanges = {},
  listAgeDays: number | null = 0,
) {
  const combinedChanges = Object.entries(changes).map(([name, change]) => [
    name,
    typeof change === "string"
      ? change
      : (text) => change(PRODUCTION_READY_CHANGES[name]?.(text) ?? text),
  ]);
  const path = await createWorkspaceDirectory({
    ...PRODUCTION_READY_CHANGES,
    ...Object.fromEntries(combinedChanges),
  });
  await mkdir(join(path, "lists"));
  if (listAgeDays !== null)
    await writeFile(join(path, "lists", "eu.json"), buildSavedListJson(listAgeDays));
  return path;
}

const createReplacer = (from: string | RegExp, to: string) => (text: string) =>
  text.replace(from, to);
const replaceInPeople = (from: string | RegExp, to: string) => ({
  "people.csv": createReplacer(from, to),
});
const addApprovalRule = (ruleYaml: string) => ({
  "countersign.yaml": createReplacer("approvals:", `approvals:\n  - ${ruleYaml}\n`),
});

async function describeProblems(workspace: string) {
  const { ok, checks } = await runDoctorChecks({ workspace });
  const problems = checks.flatMap(({ name, findings }) =>
    findings
      .filter(({ status }) => status === "fail" || status === "warn")
      .map(({ status, message, mend }) => `${status} ${name}: ${message} → ${mend}`),
  );
  expect(ok).toBe(!problems.some((problem) => problem.startsWith("fail")));
  return problems.join("\n");
}

test("with only --workspace, doctor lists the skipped checks and sends no request", async () => {
  let requestCount = 0;
  const url = await startLoopbackServer(() => ((requestCount += 1), new Response()));
  const env = { AWS_ENDPOINT_URL: url, AWS_EC2_METADATA_DISABLED: "true" };
  const workspace = await createReadyWorkspace({
    "countersign.yaml": appendLine(`erp: {system: odoo, url: "${url}"}`),
  });
  const { code, stdout } = await runCli(["doctor", "--workspace", workspace], env);
  expect(stdout.match(/^ok +\w+/gm)).toHaveLength(4);
  expect(stdout).toContain(
    "Nothing failed. Not run: sign-in, concurrency, mail, slack, erp, models, quota.",
  );
  expect({ code, calls: requestCount }).toEqual({ code: 0, calls: 0 });
});

test.each<[WorkspaceChanges, RegExp]>([
  [
    replaceInPeople(",manager,ENG", ",nobody,ENG"),
    /^fail workspace: people.csv, row 2: manager "nobody"/,
  ],
  [
    { "budgets.csv": createReplacer(/OPS.*/, "") },
    /^fail workspace: No budget .* to OPS.*budgets.csv/,
  ],
  [
    { "budgets.csv": createReplacer(/20(26|35)/g, "2020") },
    /^fail workspace: .* every request is blocked/,
  ],
  [
    { "countersign.yaml": createReplacer(/ +USD.*/, "") },
    /^fail workspace: .* in USD, with no rate/,
  ],
  [
    replaceInPeople("auditor@firm.ie", "a@example.com"),
    /^warn workspace: Example addresses.*: auditor\./,
  ],
  [
    { "catalogue.csv": "sku,description,supplier,price,valid until\nA,Pen,alder,1,2020-01-01" },
    /^warn workspace: Prices have expired for A\./,
  ],
  [
    replaceInPeople(/ie,(finance )?owner/g, "ie,finance"),
    /^fail owners: Nobody hears alerts.*role owner/,
  ],
  [replaceInPeople("finance owner", "finance"), /^warn owners: Only owner hears/],
  [replaceInPeople(" lead", ""), /^fail owners: Nobody answers for the agents intake.*role lead/],
  [
    replaceInPeople(/ie,(buyer|finance owner)/g, "ie,"),
    /fail owners: Nobody could change the workspace/,
  ],
  [addApprovalRule("role: legal"), /^fail approvals: Nobody can sign as legal\..*role legal/],
  [addApprovalRule("role: auditor"), /^warn approvals: Only auditor can sign as auditor/],
  [
    replaceInPeople(",,manager,ENG", ",,requester,ENG"),
    /^warn approvals: .* the manager of requester\./,
  ],
  [
    replaceInPeople(/,,manager,ENG/g, ",,,ENG"),
    /^fail approvals: .* the manager of requester, deputy\./,
  ],
  [
    {
      ...addApprovalRule("{role: budget-owner, costCentre: ops}"),
      "budgets.csv": createReplacer(",finance", ","),
    },
    /^fail approvals: Nobody can sign as the owner of the budget of OPS\.[^\n]*$/,
  ],
  [
    addApprovalRule("role: budget-owner"),
    /^warn approvals: .* own budget is blocked, for manager, finance/,
  ],
  [
    addApprovalRule("{role: finance, costCentre: LEGAL}"),
    /^fail approvals: .* LEGAL, which does not exist/,
  ],
  [
    addApprovalRule("{role: finance, category: Sofware}"),
    /^warn approvals: .* Sofware, which no item has/,
  ],
  [
    {
      ...replaceInPeople(/ie,buyer/g, "ie,"),
      "countersign.yaml": createReplacer("  - role: buyer\n", ""),
    },
    /fail approvals: Nobody can sign as buyer/,
  ],
  [
    { "countersign.yaml": createReplacer("  - eu\n", "") },
    /^fail sanctions: .* no official sanctions list/,
  ],
])("reports problem %# with its fix", async (changes, expected) => {
  expect(await describeProblems(await createReadyWorkspace(changes))).toMatch(expected);
});

test("a sanctions list must be downloaded and at most three days old", async () => {
  expect(await describeProblems(await createReadyWorkspace({}, 3))).toBe("");
  expect(await describeProblems(await createReadyWorkspace({}, 4))).toMatch(
    /^fail .* eu is 4 days old.*lists update/,
  );
  expect(await describeProblems(await createReadyWorkspace({}, null))).toMatch(
    /^fail .* eu has not been downloaded/,
  );
});

test("a missing workspace directory is rejected", async () => {
  await expect(runDoctorChecks({ workspace: "nowhere" })).rejects.toThrow("nowhere does not exist");
});
