// Canaries and rollbacks. The tests run in order, and each depends on the previous one's state.
import { expect, test } from "@jest/globals";
import { CHAIR_REQUEST } from "../support/client.ts";
import { createConsoleClient } from "../support/console-client.ts";
import { advanceDays, getCurrentDate } from "../support/days.ts";
import { useStack } from "../support/stack.ts";
import { createWorkspaceEditor } from "../support/workspace-editor.ts";
import { appendLine, createWorkspaceDirectory } from "../support/workspace.ts";

const stack = useStack({ "countersign.yaml": appendLine("rollout: { default: assisted }") });
const { readWorkspaceFile, editFile, approveChange, postAction, runCliAs } =
  createWorkspaceEditor(stack);

const getRunningCanary = async () => (await stack.getJson("/workspace/canary")).running;
const rollBack = (person: string, body = {}) => postAction(person, "rollback", body);
const getBaseNet = async (id: string) =>
  (await stack.waitForStatus(id, "awaiting-approval")).baseNet;
const submitWithKey = async (key: string) =>
  (await stack.callApi("requester", "POST", "/requests", CHAIR_REQUEST, { "Idempotency-Key": key }))
    .body.id;
const setChairPrice = (price: string, canaryShare?: number, person = "buyer-1") =>
  editFile(person, "catalogue.csv", /(?<=^CHR-100,.*alder,)[\d.]+/m, price, canaryShare);

let submissionCount = 0;
/** Submits chair requests until there is one for each of `amounts`. Any other amount fails. */
async function submitUntilEachAmount(...amounts: string[]) {
  const jobs = new Map<string, { id: string; key: string }>();
  while (jobs.size < amounts.length) {
    const key = `chair-${(submissionCount += 1)}`;
    const id = await submitWithKey(key);
    const net = await getBaseNet(id);
    expect(amounts).toContain(net);
    if (!jobs.has(net)) jobs.set(net, { id, key });
    else
      await stack
        .sendCommand("requester", id, "cancel")
        .then(() => stack.waitForStatus(id, "cancelled"));
  }
  return amounts.map((net) => jobs.get(net)!);
}

test("a canary gets its share of requests, receives other changes, is compared, and is promoted", async () => {
  await advanceDays(stack);
  const day = getCurrentDate(stack);
  const directory = await createWorkspaceDirectory({
    "countersign.yaml": appendLine("rollout: { default: assisted }"),
    "catalogue.csv": (rows) => rows.replace("189.00", "170.00"),
  });
  expect(
    await runCliAs("buyer-1", "publish", directory, "--canary", "50", "--reason", "<b>Chairs</b>"),
  ).toMatchObject({ code: 0, stdout: expect.stringContaining("for 50% of new requests") });
  expect(await readWorkspaceFile("catalogue.csv")).toContain("189.00");
  const [canaryJob, baselineJob] = await submitUntilEachAmount("170.00", "189.00");
  expect(await submitWithKey(canaryJob.key)).toBe(canaryJob.id);

  // Publishing the same directory again does not promote the canary.
  expect(await runCliAs("buyer-1", "publish", directory, "--reason", "More")).toMatchObject({
    stderr: expect.stringMatching(/canary is running[^]*CHR-100/),
  });
  expect(await readWorkspaceFile("catalogue.csv")).toContain("189.00");

  // A change to another row applies to both versions. A change to the canary's row is rejected.
  expect((await editFile("buyer-2", "catalogue.csv", "9.90", "9.95")).body).toMatchObject({
    status: "published",
    canary: { share: 50, effect: "continues" },
  });
  expect(await setChairPrice("200.00")).toMatchObject({
    status: 409,
    body: { detail: expect.stringMatching(/canary is running[^]*CHR-100/) },
  });
  expect((await setChairPrice("160.00", 10)).body.detail).toMatch(/Another canary/);

  await stack.submitDecision("buyer-1", canaryJob.id, "reject", { comment: "No" });
  await stack.approveAllSteps(baselineJob.id);
  await Promise.all([
    stack.waitForStatus(canaryJob.id, "rejected"),
    stack.waitForStatus(baselineJob.id, "ordered"),
  ]);
  await stack.waitForIdle();
  const firstDayCanary = await getRunningCanary();
  expect(firstDayCanary).toMatchObject({
    share: 50,
    by: "buyer-1",
    canary: { outcomes: { rejected: 1 } },
  });
  expect([firstDayCanary.canary.outcomes.ordered, firstDayCanary.rest.outcomes.rejected]).toEqual([
    undefined,
    undefined,
  ]);
  expect(firstDayCanary.canary.jobs + firstDayCanary.rest.jobs).toBe(submissionCount);

  // Closing the day counts no job twice, and the next day's jobs use the newer snapshots.
  await advanceDays(stack);
  await stack.callApi("owner", "POST", `/reviews/${day}/${canaryJob.id}`, { result: "pass" });
  for (const { id } of await submitUntilEachAmount("170.00", "189.00")) {
    await stack.approveAllSteps(id);
    await stack.waitForStatus(id, "ordered");
  }
  await stack.waitForIdle();
  const secondDayCanary = await getRunningCanary();
  expect(secondDayCanary).toMatchObject({
    canary: { outcomes: { rejected: 1, ordered: 1 }, reviewed: 1, passed: 1 },
    rest: { outcomes: { ordered: 2 }, reviewed: 0 },
  });
  expect(secondDayCanary.canary.jobs + secondDayCanary.rest.jobs).toBe(submissionCount);
  expect((await runCliAs("auditor", "canary")).stdout).toMatch(/Passed review +1 of 1 \(100%\) +–/);
  const page = await createConsoleClient(stack).fetchPage("buyer-1", "/rollout");
  expect(page.text).toMatch(/50% of new requests.*Passed review 1 of 1/);
  expect(page.body).not.toContain("<b>Chairs");
  expect((await stack.callApi("requester", "GET", "/workspace/canary")).status).toBe(403);
  expect(
    JSON.stringify([secondDayCanary, await stack.getJson("/workspace/history")]),
  ).not.toContain("salt");

  expect((await runCliAs("buyer-1", "promote")).stdout).toMatch(/ends the canary[^]*in force/);
  expect(
    (await postAction("buyer-1", `canary/${firstDayCanary.version}/promote`)).body.status,
  ).toBe("unchanged");
  expect(await getRunningCanary()).toBeNull();
  expect(await readWorkspaceFile("catalogue.csv")).toMatch(/170\.00[^]*9\.95/);
}, 180_000);

test("a canary can't bypass the second approver or change who signs", async () => {
  const setReplanLimit = (person: string, share?: number) =>
    editFile(person, "countersign.yaml", /$/, "limits: { replans: { hard: 2 } }\n", share);
  const responses = await Promise.all([
    editFile("buyer-1", "budgets.csv", "250000", "999999", 10),
    editFile("buyer-1", "people.csv", "Second Buyer", "Other Buyer", 10),
    editFile("buyer-1", "suppliers.csv", "approved", "blocked", 10),
    editFile("buyer-1", "countersign.yaml", "above: 1500", "above: 9000", 10),
    setReplanLimit("buyer-1", 100),
  ]);
  expect(responses).toMatchObject(
    [/budgets.csv/, /people.csv/, /suppliers.csv/, /every job.*approvals/, /1 to 99/].map(
      (pattern) => ({ status: 400, body: { detail: expect.stringMatching(pattern) } }),
    ),
  );

  const proposal = await setReplanLimit("buyer-1", 10);
  expect(await getRunningCanary()).toBeNull();
  expect(await stack.getJson(`/workspace/changes/${proposal.body.change}`)).toMatchObject({
    share: 10,
  });
  await approveChange(proposal);
  const { version } = await getRunningCanary();
  expect((await setReplanLimit("buyer-1", 10)).body.status).toBe("unchanged");
  await approveChange(await setReplanLimit("buyer-1", 99));
  expect(await getRunningCanary()).toMatchObject({ version, share: 99 });

  const promotion = await postAction("buyer-1", `canary/${version}/promote`);
  expect(promotion.status).toBe(202);
  const visitor = createConsoleClient(stack);
  const form = { promote: version, reason: "Fine" };
  expect((await visitor.postForm("buyer-1", "/workspace/review", form)).text).toMatch(
    /ends the canary/,
  );
  expect((await visitor.postForm("buyer-1", "/workspace/publish", form)).location).toBe(
    `/workspace/changes/${promotion.body.change}`,
  );
  expect((await rollBack("requester")).status).toBe(403);
  await visitor.postForm("buyer-2", "/workspace/rollback", { base: version });
  expect(await getRunningCanary()).toBeNull();
  expect((await postAction("owner", `changes/${promotion.body.change}/approve`)).status).toBe(409);
  await postAction("owner", `changes/${promotion.body.change}/decline`);
  expect(await readWorkspaceFile("countersign.yaml")).not.toContain("replans");
});

test("a supplier that is blocked during a canary is blocked for canary jobs too", async () => {
  await setChairPrice("150.00", 50);
  const [{ id }] = await submitUntilEachAmount("150.00", "170.00");
  await approveChange(
    await editFile("buyer-1", "suppliers.csv", /(?<=^alder,.*)(approved|preferred)/m, "blocked"),
  );
  await stack.approveAllSteps(id);
  expect((await stack.waitForStatus(id, "held")).reason).toMatch(/blocked/);
  await rollBack("buyer-1");
  await approveChange(await rollBack("buyer-1"));
});

test("a rollback ends the canary, then reverts one change at a time, and jobs keep their snapshot", async () => {
  await setChairPrice("111.00");
  await setChairPrice("122.00");
  const earlierJobId = await stack.createPendingRequest();
  await stack.callApi("manager", "PUT", "/me/away", { deputy: "deputy", until: "2099-01-01" });
  await setChairPrice("133.00", 50);
  const [canaryJob] = await submitUntilEachAmount("133.00", "122.00");
  // An amended job stays on the canary's snapshot.
  await stack.approveAllSteps(canaryJob.id);
  await stack.waitForStatus(canaryJob.id, "ordered");
  await stack.sendCommand("requester", canaryJob.id, "amend", {
    lines: [{ sku: "CHR-100", quantity: 2 }],
  });
  expect(await getBaseNet(canaryJob.id)).toBe("266.00");

  expect((await runCliAs("buyer-1", "rollback")).stdout).toMatch(
    /133.00 → 122.00[^]*ends the canary/,
  );
  const { version: base } = await stack.getJson("/workspace");
  expect((await rollBack("buyer-1", { base })).body.status).toBe("published");
  expect((await rollBack("buyer-1", { base })).body.status).toBe("unchanged");
  expect(await getBaseNet(await stack.submitRequest())).toBe("111.00");
  await rollBack("buyer-1");
  expect(await readWorkspaceFile("catalogue.csv")).toContain("170.00");
  expect(await readWorkspaceFile("people.csv")).toContain("2099-01-01");

  // An edit redrafts each job on its own snapshot, which is no longer active.
  const lines = [{ sku: "CHR-100", quantity: 3 }];
  for (const [id, net] of [
    [earlierJobId, "366.00"],
    [canaryJob.id, "399.00"],
  ]) {
    const { revision } = await stack.getRequest(id);
    await stack.submitDecision("buyer-1", id, "edit", { revision, lines, comment: "Three" });
    await stack.waitForStatus(id, { status: "awaiting-approval", revision: revision + 1 });
    await stack.approveAllSteps(id);
    expect((await stack.waitForStatus(id, "ordered")).orders).toMatchObject([{ net }]);
  }
}, 180_000);

test.each([
  ["people.csv", /^deputy,.*\n|(?<=ENG,)deputy,.*/gm, ""],
  ["suppliers.csv", "approved", "blocked"],
  ["budgets.csv", "250000", "1000"],
])("a rollback that would loosen %s waits for a second person", async (file, from, to) => {
  const { version } = await stack.getJson("/workspace");
  await approveChange(await editFile("buyer-1", file, from, to));
  const tightenedText = await readWorkspaceFile(file);
  const proposal = await rollBack("finance");
  expect(proposal.body).toMatchObject({ signers: ["owner"], differences: [{ file }] });
  expect((await runCliAs("finance", "rollback", String(version))).stdout).toMatch(
    /until owner signs/,
  );
  expect(await readWorkspaceFile(file)).toBe(tightenedText);
  await approveChange(proposal);
  expect(await readWorkspaceFile(file)).not.toBe(tightenedText);
});

test("a change in the local directory applies to a canary too, or ends it on a conflict", async () => {
  await setChairPrice("140.00", 10);
  await stack.publishWorkspace({ "budgets.csv": (rows) => rows.replace("250000", "260000") });
  expect(await getRunningCanary()).toMatchObject({ share: 10 });
  await stack.publishWorkspace({ "catalogue.csv": (rows) => rows.replace("189.00", "190.00") });
  expect(await getRunningCanary()).toBeNull();
  expect((await stack.getJson("/workspace/history")).items[0].reason).toMatch(/ended the canary/);
});
