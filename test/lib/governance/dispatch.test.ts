import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { createInMemoryLedgers } from "../../../cli/dry-run.ts";
import { RefusalError } from "../../../lib/governance/refusal-error.ts";
import { addMilliseconds, MINUTE_MS } from "../../../lib/values/time.ts";
import { type Behaviour, createGovernanceHarness } from "./harness.ts";

const throwRefusal = (code: any, details = {}) => {
  throw new RefusalError(code, "No.", details);
};
const createReferralBehaviour =
  (referrals: Record<string, string>): Behaviour =>
  (_, agent) =>
    referrals[agent] ? throwRefusal("referred", { to: referrals[agent] }) : "done";
const buildMissingReply = (missing = "error", ran = true) => ({ missing, message: "gone", ran });

describe("loop guards", () => {
  let variation = 0;
  const returnWithNewReason = () => {
    throw new RefusalError("handed-back", `Reason ${(variation += 1)}`);
  };
  const highLimit = { hard: 50 };

  test("a referral along an edge, within the depth, is honoured", async () => {
    expect(
      await createGovernanceHarness().runToCompletion(createReferralBehaviour({ a: "b" })),
    ).toMatchObject({
      agent: "b",
      result: "done",
    });
  });

  test.each<[string, Behaviour, object]>([
    ["edge", createReferralBehaviour({ a: "c" }), {}],
    ["edge", createReferralBehaviour({ a: "constructor" }), {}],
    ["depth", createReferralBehaviour({ a: "b", b: "c" }), {}],
    ["revisit", createReferralBehaviour({ a: "b", b: "a" }), {}],
    ["handoffsInPair", () => throwRefusal("handed-back"), {}],
    ["handoffsInPair", () => throwRefusal("needs-budget", { needs: { tokens: 1 } }), {}],
    ["no-progress", () => throwRefusal("handed-back"), { handoffsInPair: highLimit }],
    ["replans", returnWithNewReason, { handoffsInPair: highLimit }],
    ["handoffsInChain", returnWithNewReason, { handoffsInPair: highLimit, replans: highLimit }],
  ])("%s", async (code, behaviour, limits) => {
    expect(await createGovernanceHarness({ limits }).runToCompletion(behaviour)).toMatchObject({
      status: "stopped",
      code,
    });
  });

  test("a plan outside the agent registry's edges is rejected before anything runs", async () => {
    expect(await createGovernanceHarness().startTasks(["poem"], "c")).toMatchObject({
      started: [],
      blocked: [{ hold: { code: "edge" } }],
    });
  });

  test("retries are not handoffs", async () => {
    const job = createGovernanceHarness();
    for (let attempt = 0; attempt < 12; attempt += 1) {
      const { started } = await job.startTasks();
      await job.deliverReply(started[0].envelope.task, buildMissingReply("throttled", false));
      job.now = addMilliseconds(job.now, MINUTE_MS);
    }
    expect(await job.runToCompletion(() => "done")).toMatchObject({ result: "done" });
  });
});

describe("budgets", () => {
  const workerArbitrary = fc.record({
    needs: fc.integer({ min: 1, max: 15_000 }),
    uses: fc.nat(20_000),
    fate: fc.constantFrom("replies", "replies", "silent", "lies"),
  });

  test("spent plus reserved usage never exceeds a hard limit, however parallel workers behaviour", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(workerArbitrary, { minLength: 50, maxLength: 50 }),
        fc.integer({ min: 0, max: 120_000 }),
        async (workers, hardLimit) => {
          const job = createGovernanceHarness({ limits: { tokens: { hard: hardLimit } } });
          let actualTokens = 0;
          let pendingSubjects = workers.map((_, index) => String(index));
          for (
            let { started } = await job.startTasks(pendingSubjects);
            started.length > 0;
            { started } = await job.startTasks(pendingSubjects)
          ) {
            const reservedTokens = started.reduce(
              (sum, { envelope }) => sum + (envelope.slice.tokens ?? 0),
              0,
            );
            expect((job.taskState.used.tokens ?? 0) + reservedTokens).toBeLessThanOrEqual(
              hardLimit,
            );
            for (const { envelope } of started) {
              const { needs, uses, fate } = workers[Number(envelope.input)];
              const reply = await job.runWorker("a", envelope, ({ meter }) => {
                meter.requireBudget({ tokens: needs });
                meter.chargeUsage({ tokens: uses });
                actualTokens += uses;
                return "done";
              });
              const isFunded = envelope.constraints.funded;
              if (isFunded && fate === "lies") reply.account.usage.tokens = 1_000_000;
              await job.deliverReply(
                envelope.task,
                isFunded && fate === "silent" ? buildMissingReply("lost") : { reply },
              );
              if (isFunded)
                pendingSubjects = pendingSubjects.filter((subject) => subject !== envelope.input);
            }
          }
          expect(actualTokens).toBeLessThanOrEqual(job.taskState.used.tokens ?? 0);
          expect(job.taskState.used.tokens ?? 0).toBeLessThanOrEqual(hardLimit);
        },
      ),
      { seed: 3, numRuns: 40 },
    ));

  test("concurrent jobs share the daily spend limit, and unused reservations are released", async () => {
    const sharedOptions = {
      ledgers: createInMemoryLedgers(),
      limits: { spendPerDay: { hard: 0.1 } },
    };
    const jobs = ["one", "two", "three"].map((job) =>
      createGovernanceHarness({ ...sharedOptions, job }),
    );
    for (const job of jobs) {
      const { envelope } = (await job.startTasks()).started[0];
      await job.deliverReply(envelope.task, {
        reply: await job.runWorker("a", envelope, ({ meter }) =>
          meter.requireBudget({ microdollars: 50_000 }),
        ),
      });
    }
    const [first, second, third] = await Promise.all(jobs.map((job) => job.startTasks()));
    expect([first, second, third].map(({ started }) => started.length)).toEqual([1, 1, 0]);
    expect(third.blocked[0].hold).toMatchObject({ code: "spend-reserved" });

    const { envelope } = first.started[0];
    await jobs[0].deliverReply(envelope.task, {
      reply: await jobs[0].runWorker("a", envelope, () => "done"),
    });
    expect((await jobs[2].startTasks()).started).toHaveLength(1);
  });

  test("the working time limit stops a job, and a worker that never replies is charged its full timeout", async () => {
    const job = createGovernanceHarness({ limits: { workingHours: { hard: 15 / 3600 } } });
    await job.deliverReply(
      (await job.startTasks()).started[0].envelope.task,
      buildMissingReply("lost"),
    );
    expect((await job.startTasks()).blocked[0].hold).toMatchObject({
      status: "stopped",
      code: "workingHours",
    });
  });

  test("A2A tasks are counted per subject, and exceeding their limit allows the fallback", async () => {
    const job = createGovernanceHarness({ limits: { a2aTasks: { hard: 1 } } });
    const useA2aTask: Behaviour = ({ meter }) => (
      meter.requireBudget({ a2aTasks: 1 }),
      meter.chargeUsage({ a2aTasks: 1 }),
      throwRefusal("expired")
    );
    for (const subject of ["one", "two"])
      expect(await job.runToCompletion(useA2aTask, subject)).toMatchObject({
        usage: { a2aTasks: 1 },
      });
    expect((await job.startTasks(["one"])).blocked).toMatchObject([
      { allowsFallback: true, hold: { code: "a2aTasks" } },
    ]);
  });
});

describe("breakers", () => {
  async function createJobAfterFailures(
    failures: { minutes: number; behaviour?: Behaviour; invocation?: object }[],
  ) {
    const job = createGovernanceHarness({ invoke: () => Promise.reject(new Error("down")) });
    for (const [
      index,
      { minutes, behaviour, invocation = buildMissingReply() },
    ] of failures.entries()) {
      job.now = addMilliseconds(job.now, minutes * MINUTE_MS);
      if (behaviour) await job.runToCompletion(behaviour, `failure ${index}`);
      else
        await job.deliverReply(
          (await job.startTasks([`failure ${index}`])).started[0].envelope.task,
          invocation,
        );
    }
    return job;
  }
  const repeatThreeTimes = (overrides: object) =>
    [0, 0, 0].map((minutes) => ({ minutes, ...overrides }));

  test.each<[string, any[], number]>([
    ["three failures in ten minutes open one", [{ minutes: 0 }, { minutes: 4 }, { minutes: 5 }], 0],
    ["three in more than ten do not", [{ minutes: 0 }, { minutes: 4 }, { minutes: 6 }], 1],
    [
      "throttling does not",
      repeatThreeTimes({ invocation: buildMissingReply("throttled", false) }),
      1,
    ],
    ["refusals do not", repeatThreeTimes({ behaviour: () => throwRefusal("bad-input") }), 1],
  ])("%s", async (_, failures, expectedStartCount) => {
    expect((await (await createJobAfterFailures(failures)).startTasks()).started).toHaveLength(
      expectedStartCount,
    );
  });

  test("after five minutes there is a single probe: its failure reopens, and its success closes", async () => {
    const job = await createJobAfterFailures(repeatThreeTimes({}));
    const startAfterMinutes = async (minutes: number) => (
      (job.now = addMilliseconds(job.now, minutes * MINUTE_MS)),
      (await job.startTasks(["x", "y", "z"])).started
    );
    expect(await startAfterMinutes(4)).toEqual([]);
    const probes = await startAfterMinutes(1);
    expect(probes).toHaveLength(1);
    await job.deliverReply(probes[0].envelope.task, buildMissingReply());
    expect(await startAfterMinutes(4)).toEqual([]);

    const [{ envelope }] = await startAfterMinutes(1);
    await job.deliverReply(envelope.task, {
      reply: await job.runWorker("a", envelope, () => "done"),
    });
    expect((await job.startTasks(["p", "q"])).started).toHaveLength(2);
    expect(job.events.filter(({ type }) => type === "alert")).toHaveLength(1);
  });

  test("a tool's failures open the tool's breaker and not the agent's", async () => {
    const callTool: Behaviour = ({ tools }) => tools.callTool("look", {});
    const job = await createJobAfterFailures(repeatThreeTimes({ behaviour: callTool }));
    expect(await job.runToCompletion(callTool, "needs it")).toMatchObject({
      code: "dependency-down",
    });
    expect(await job.runToCompletion(() => "done", "does not")).toMatchObject({ result: "done" });
  });

  test("a worker can't open another agent's breaker", async () => {
    const job = createGovernanceHarness();
    for (const subject of ["one", "two", "three"]) {
      const { envelope } = (await job.startTasks([subject])).started[0];
      const reply = await job.runWorker("a", envelope, () => "done");
      await job.deliverReply(envelope.task, {
        reply: { ...reply, account: { ...reply.account, failed: ["agent:b"] } },
      });
    }
    expect(await job.runToCompletion(createReferralBehaviour({ a: "b" }))).toMatchObject({
      agent: "b",
      result: "done",
    });
  });
});
