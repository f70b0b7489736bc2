import { expect, test } from "@jest/globals";
import { COMPLIANCE_LEDGER, ComplianceProfiles } from "../../../contracts/governance/compliance.ts";
import { type Behaviour, createGovernanceHarness } from "./harness.ts";

const createRulesBehaviour =
  (isCompliant: boolean): Behaviour =>
  () =>
    isCompliant ? "verse" : "prose";
const createModelBehaviour =
  (isCompliant: boolean): Behaviour =>
  ({ recordModelUse }) => (recordModelUse("model:small", isCompliant), "verse");

/**
 * Runs one window of 20 calls for each entry of `violationCounts`,
 * and returns the compliance notifications.
 */
async function runWindows(
  job: ReturnType<typeof createGovernanceHarness>,
  violationCounts: number[],
  createBehaviour = createRulesBehaviour,
) {
  for (const count of violationCounts) {
    for (let call = 0; call < 20; call++)
      await job.runToCompletion(
        createBehaviour(call >= count),
        `poem ${job.taskState.delegations}`,
      );
  }
  return job.events.filter(({ code }) => code?.startsWith("compliance"));
}

test.each<[number[], string[]]>([
  [[1, 1, 1], []],
  [[2], []],
  [[2, 1, 2], []],
  [[2, 2], ["warn"]],
  [[3, 3, 3], ["warn"]],
  [[4], ["constrain"]],
  [[10], ["constrain"]],
  [[11], ["stop"]],
  [
    [2, 3, 4, 11],
    ["warn", "constrain", "stop"],
  ],
  [
    [4, 0, 4],
    ["constrain", "constrain"],
  ],
])(
  "with a minimum pass rate of 0.95, windows with %j violations notify %j",
  async (violationCounts, levels) => {
    for (const createBehaviour of [createRulesBehaviour, createModelBehaviour]) {
      const notifications = await runWindows(
        createGovernanceHarness(),
        violationCounts,
        createBehaviour,
      );
      expect(notifications.map(({ code }) => code)).toEqual(
        levels.map((level) => `compliance-${level}`),
      );
    }
  },
);

test("a notification names the agent, postcondition, minimum rate, actual rate, trend and advice", async () => {
  expect(await runWindows(createGovernanceHarness(), [2, 3])).toEqual([
    {
      type: "warning",
      code: "compliance-warn",
      message:
        "The a agent kept its clause rhymes (it rhymes) in 85% of its last 20 calls, down from 90%. The bound is 95%. Look at its latest results, before it gets worse.",
    },
  ]);
});

test("a constrained agent's results are unconfirmed until a better window", async () => {
  const job = createGovernanceHarness();
  await runWindows(job, [4, 0]);
  const flags = job.events
    .filter(({ type }) => type === "returned")
    .map((event) => !!event.unconfirmed);
  expect(flags).toEqual([...Array(19).fill(false), ...Array(20).fill(true), false]);
});

test("a stopped agent gets no tasks until an owner releases its switch", async () => {
  const job = createGovernanceHarness();
  await runWindows(job, [20]);
  const { blocked } = await job.startTasks(["more"]);
  expect(blocked).toMatchObject([{ hold: { code: "non-compliant" }, allowsFallback: true }]);
  job.switches["agent:a"] = { stopped: false, reason: "", by: "owner", at: job.now };
  expect(await job.runToCompletion(createRulesBehaviour(true), "more")).toMatchObject({
    outcome: "result",
  });
});

test("a stopped model is passed as an open breaker, and its agent continues without it", async () => {
  const job = createGovernanceHarness();
  await runWindows(job, [20], createModelBehaviour);
  const listOpenBreakers: Behaviour = ({ envelope }) => envelope.openBreakers.join();
  expect(await job.runToCompletion(listOpenBreakers, "more")).toMatchObject({
    result: "model:small",
    unconfirmed: undefined,
  });
});

test("compliant results by rules are not stored, and do not mask a non-compliant model", async () => {
  const job = createGovernanceHarness();
  await runWindows(job, [0]);
  expect(await job.ledgers.read(COMPLIANCE_LEDGER, ComplianceProfiles)).toEqual({});
  for (let call = 0; call < 20; call++) {
    await job.runToCompletion(createModelBehaviour(false), `model ${call}`);
    await job.runToCompletion(createRulesBehaviour(true), `rules ${call}`);
  }
  expect(await runWindows(job, [])).toMatchObject([{ code: "compliance-stop" }]);
});

test("a repeated turn counts its results once, and emits the notification again", async () => {
  const job = createGovernanceHarness();
  for (let call = 0; call < 20; call++) {
    const { agent, envelope } = (await job.startTasks([`poem ${call}`])).started[0];
    const reply = await job.runWorker(agent, envelope, createRulesBehaviour(call >= 4));
    const { taskState } = job;
    await job.deliverReply(envelope.task, { reply });
    job.taskState = taskState;
    await job.deliverReply(envelope.task, { reply });
  }
  const notifications = await runWindows(job, []);
  expect(notifications.map(({ message }) => /\d+%/.exec(message)![0])).toEqual(["80%", "80%"]);
});
