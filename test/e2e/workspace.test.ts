import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import writeExcel from "write-excel-file/node";
import { runCli } from "../support/cli-process.ts";
import { NEW_STARTERS_REQUEST, waitUntil } from "../support/client.ts";
import { MINUTE_MS, useStack } from "../support/stack.ts";
import { connectStores } from "../support/stores.ts";
import { appendLine, createTempDirectory, createWorkspaceDirectory } from "../support/workspace.ts";

const stack = useStack();

const getActiveWorkspace = () => stack.getJson("/workspace");
const readWorkspaceFile = async (name: string): Promise<string> =>
  (await getActiveWorkspace()).files[name];
const putFile = (person: string, file: string, text: string, headers = {}) =>
  stack.callApi(person, "PUT", `/workspace/${file}`, text, {
    "Content-Type": "text/csv",
    ...headers,
  });
const editFile = async (
  person: string,
  file: string,
  pattern: string | RegExp,
  replacement: string,
) => putFile(person, file, (await readWorkspaceFile(file)).replace(pattern, replacement));
const decideChange = async (person: string, change: string, decision = "approve") =>
  (await stack.callApi(person, "POST", `/workspace/changes/${change}/${decision}`)).status;
async function approveChange({ status, body }) {
  expect({ status, body }).toMatchObject({ status: 202 });
  const approval = await stack.callApi(
    "owner",
    "POST",
    `/workspace/changes/${body.change}/approve`,
  );
  expect(approval.body).toMatchObject({ status: "published" });
}
const runCliAs = async (person: string, ...args: string[]) =>
  runCli(args, { COUNTERSIGN_URL: stack.url, COUNTERSIGN_TOKEN: await stack.getToken(person) });

test("a directory is published and pulled, and overwrites nobody's changes", async () => {
  const directory = await createWorkspaceDirectory({
    "catalogue.csv": appendLine("PEN,Pen,alder,each,1.00"),
  });
  expect(await runCliAs("buyer-1", "publish", directory, "--reason", "Pens")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/added PEN · alder[^]*Version 2 is in force/),
  });

  await editFile("buyer-2", "catalogue.csv", "9.90", "9.95");
  const path = join(directory, "catalogue.csv");
  await writeFile(path, appendLine("INK,Ink,alder,each,2.00")(await readFile(path, "utf8")));
  const results = await Promise.all([
    runCliAs("buyer-1", "publish", directory, "--reason", "Ink"),
    runCliAs("buyer-1", "pull", directory),
  ]);
  expect(results).toMatchObject([
    { code: 1, stderr: expect.stringContaining("catalogue.csv has changed since version 2") },
    { code: 1, stderr: expect.stringContaining("catalogue.csv may hold changes") },
  ]);
  expect(await readFile(path, "utf8")).toContain("INK");

  expect((await runCliAs("buyer-1", "pull", directory, "--force")).code).toBe(0);
  expect(await readFile(path, "utf8")).toMatch(/9\.95[^]*PEN/);
}, 60_000);

test("init writes a workspace that check accepts, and overwrites nothing", async () => {
  const [directory, occupiedDirectory] = [
    join(await createTempDirectory(), "new"),
    await createTempDirectory(),
  ];
  await writeFile(join(occupiedDirectory, "People.xlsx"), "ours");
  const results = await Promise.all([
    runCli(["init", directory]),
    runCli(["init", occupiedDirectory]),
  ]);
  expect(results.map(({ code }) => code)).toEqual([0, 2]);
  expect(await readdir(occupiedDirectory)).toEqual(["People.xlsx"]);
  const checkResult = await runCli([
    "check",
    join(directory, "request.json"),
    "--workspace",
    directory,
  ]);
  expect(checkResult).toMatchObject({ code: 0, stdout: expect.stringContaining("Example Buyer") });
}, 60_000);

test("a buyer's prices apply immediately, from Excel too, and invalid rows change nothing", async () => {
  const initialWorkspace = await getActiveWorkspace();
  for (const [name, text] of Object.entries<string>(initialWorkspace.files))
    expect((await putFile("buyer-1", name, text)).body).toMatchObject({ status: "unchanged" });
  expect(await editFile("buyer-1", "catalogue.csv", "alder,189.00", "nobody,189.00")).toMatchObject(
    {
      status: 400,
      body: { detail: 'catalogue.csv, row 2: supplier "nobody" is not in suppliers.csv' },
    },
  );
  expect((await putFile("buyer-1", "prices.csv", "a,b")).status).toBe(404);
  expect(await getActiveWorkspace()).toEqual(initialWorkspace);

  const sheet = await writeExcel([
    ["sku", "description", "supplier", "price"],
    ["CHR-100", "Chair", "alder", 199.5],
  ]).toBuffer();
  const headers = { Authorization: `Bearer ${await stack.getToken("buyer-1")}` };
  const url = `${stack.url}/v1/workspace/catalogue.xlsx?reason=New+list`;
  expect((await fetch(url, { method: "PUT", headers, body: sheet })).status).toBe(200);
  expect((await stack.getRequest(await stack.createPendingRequest())).baseNet).toBe("199.50");

  const restoreVersion = (base: number) =>
    stack.callApi("buyer-2", "POST", `/workspace/versions/${initialWorkspace.version}/restore`, {
      base,
    });
  expect((await restoreVersion(initialWorkspace.version)).status).toBe(409);
  expect((await restoreVersion(initialWorkspace.version + 1)).status).toBe(200);
  expect((await getActiveWorkspace()).files).toEqual(initialWorkspace.files);
  expect((await stack.getJson("/workspace/history")).items.slice(0, 2)).toMatchObject([
    { by: "buyer-2", reason: `Restored version ${initialWorkspace.version}` },
    { by: "buyer-1", reason: "New list", files: [{ file: "catalogue.csv", changed: 1 }] },
  ]);
});

test("a buyer who makes themselves finance changes nothing until someone else signs it", async () => {
  const proposePromotion = () =>
    editFile(
      "buyer-1",
      "people.csv",
      "buyer-1@example.com,buyer",
      "buyer-1@example.com,buyer finance",
    );
  const { status, body } = await proposePromotion();
  expect([status, body.signers]).toEqual([202, ["finance", "owner"]]);
  expect((await proposePromotion()).body.change).toBe(body.change);
  for (const person of ["buyer-1", "buyer-2", "auditor", "requester"])
    expect(await decideChange(person, body.change)).toBe(403);
  expect((await stack.getJson("/me", "buyer-1")).roles).toEqual(["buyer"]);
  expect(await stack.getJson(`/workspace/changes/${body.change}`, "finance")).toMatchObject({
    differences: [
      { rows: [{ name: "buyer-1", fields: [{ before: "buyer", after: "buyer, finance" }] }] },
    ],
  });

  expect([
    await decideChange("finance", body.change),
    await decideChange("finance", body.change),
  ]).toEqual([200, 200]);
  expect(await decideChange("owner", body.change, "decline")).toBe(409);
  expect((await stack.getJson("/me", "buyer-1")).roles).toEqual(["buyer", "finance"]);
  expect((await stack.getJson("/workspace/changes")).items).toEqual([]);
});

test("nobody signs for their own gain, locks everyone out, or reads what is not theirs", async () => {
  const { body } = await editFile("buyer-2", "budgets.csv", "manager", "finance");
  expect(await decideChange("finance", body.change)).toBe(403);
  expect(await decideChange("owner", body.change, "decline")).toBe(200);
  expect(await decideChange("owner", body.change)).toBe(409);
  expect(
    (await editFile("owner", "people.csv", /(?<=\.com,)("[^"]*"|\w+)/g, "buyer")).body.detail,
  ).toMatch(/nobody could sign/);
  expect((await editFile("auditor", "catalogue.csv", "9.95", "1")).status).toBe(403);
  for (const path of ["", "/history", "/changes", `/changes/${body.change}`])
    expect((await stack.callApi("manager", "GET", `/workspace${path}`)).status).toBe(403);
});

test("concurrent edits lose nothing", async () => {
  const { version, files } = await getActiveWorkspace();
  const headers = { "If-Match": `"${version}"` };
  const editFromBase = (file: string, pattern: string, replacement: string, person = "buyer-2") =>
    putFile(person, file, files[file].replace(pattern, replacement), headers);
  const [deskEdit, laptopEdit, engEdit, opsEdit, conflictingEdit] = await Promise.all([
    editFromBase("catalogue.csv", "420.00", "421.00"),
    editFromBase("catalogue.csv", "1490.00", "1491.00", "buyer-1"),
    editFromBase("budgets.csv", "250000", "250001"),
    editFromBase("budgets.csv", "40000", "40001"),
    editFromBase("budgets.csv", "40000", "40002"),
  ]);
  expect(new Set([deskEdit.status, laptopEdit.status])).toEqual(new Set([200, 409]));
  const approvalStatuses = await Promise.all([
    decideChange("finance", engEdit.body.change),
    decideChange("owner", opsEdit.body.change),
  ]);
  expect([...approvalStatuses, await decideChange("owner", conflictingEdit.body.change)]).toEqual([
    200, 200, 409,
  ]);
  expect(await readWorkspaceFile("budgets.csv")).toMatch(/250001[^]*40001/);
  expect(await readWorkspaceFile("catalogue.csv")).toContain(
    deskEdit.status === 200 ? "421.00" : "1491.00",
  );
  expect(await decideChange("buyer-2", conflictingEdit.body.change, "decline")).toBe(200);
});

test("a waiting step goes to a deputy, and to the successor of someone who leaves", async () => {
  const id = await stack.createPendingRequest(NEW_STARTERS_REQUEST);
  await stack.submitDecision("buyer-2", id);
  const expectApprovalRequest = (person: string) =>
    waitUntil(async () => {
      expect(await stack.listMail(id, person)).toHaveLength(1);
      expect((await stack.getJson("/requests?list=to-sign", person)).items).toMatchObject([{ id }]);
    });
  await expectApprovalRequest("manager");

  const setAway = (body: object) => stack.callApi("manager", "PUT", "/me/away", body);
  for (const body of [
    { deputy: "manager" },
    { deputy: "nobody" },
    { deputy: "auditor", roles: ["owner"] },
    { until: "2020-01-01" },
  ])
    expect((await setAway(body)).status).toBe(400);
  expect((await setAway({ deputy: "auditor" })).body.status).toBe("published");
  await expectApprovalRequest("auditor");

  const people = (await readWorkspaceFile("people.csv"))
    .replace(/^manager,.*/m, "heir,Example Heir,heir@example.com,,finance")
    .replaceAll(/,manager,(?=ENG|OPS)/g, ",,");
  expect((await putFile("buyer-2", "people.csv", people)).body.detail).toMatch(
    /budgets.csv, row 2: owner "manager" is not/,
  );
  await approveChange(await editFile("buyer-2", "budgets.csv", "manager", ""));
  await approveChange(await putFile("buyer-2", "people.csv", people));
  await stack.waitForStatus(id, { status: "held", hold: { code: "no-approver" } });
  await approveChange(await editFile("buyer-2", "people.csv", "requester@example.com,,", "$&heir"));
  await expectApprovalRequest("heir");
  expect((await stack.submitDecision("heir", id)).status).toBe(200);
  await stack.waitForStatus(id, "ordered");
});

test("one supplier's row can be proposed, new or changed", async () => {
  await connectStores(stack.runtime);
  const { authenticateCaller } = await import("../../lib/application/caller.ts");
  const { proposeSupplier } = await import("../../lib/application/workspace/changes.ts");
  const buyer = await authenticateCaller({ email: "buyer-2@example.com", email_verified: true });
  for (const row of [
    { id: "elm", name: "Elm Ltd", status: "new" },
    { id: "damson", name: "Damson Print Co" },
  ])
    expect(
      await decideChange("finance", (await proposeSupplier(buyer, row, "Needed")).change!),
    ).toBe(200);
  expect(await readWorkspaceFile("suppliers.csv")).toMatch(
    /damson,Damson Print Co,,,,approved.*\nelm,Elm Ltd,,,,new/,
  );
});

test("an unchanged directory overwrites nothing, and a changed one only the files that changed", async () => {
  const initialWorkspace = await getActiveWorkspace();
  await stack.publishWorkspace({});
  expect(await getActiveWorkspace()).toEqual(initialWorkspace);

  const id = await stack.createPendingRequest();
  await stack.publishWorkspace({
    "people.csv": appendLine("buyer-3,Third Buyer,buyer-3@example.com,buyer"),
  });
  const { files } = await getActiveWorkspace();
  expect(files).toEqual({
    ...initialWorkspace.files,
    "people.csv": expect.stringMatching(/heir[^]*buyer-3/),
  });
  await stack.waitForIdle();
  stack.runtime.clock.advanceTime(MINUTE_MS);
  await waitUntil(async () => expect(await stack.listMail(id, "buyer-3")).toHaveLength(1));
});
