import { beforeAll, expect, test } from "@jest/globals";
import { listMismatches } from "../../cli/verify/expected-result.ts";
import { requireRate } from "../../cli/verify/rates.ts";
import { buildTrajectory, isTrajectoryAllowed } from "../../cli/verify/trajectory.ts";
import { REQUESTS, runEvalRequest } from "./dataset.ts";

/** Request kinds whose result depends on parsing text. The others are only arithmetic and rules. */
const FREE_TEXT_KINDS = /^(text|priced text|description|question|e-mail|table) /;

const runs: any[] = [];
beforeAll(async () => {
  for (const request of REQUESTS) {
    const run = await runEvalRequest(request);
    runs.push({ ...request, ...run, mismatches: listMismatches(request.expected, run.view) });
  }
});

const describeRuns = (selectedRuns: any[]) =>
  selectedRuns.map(({ name, content, mismatches, view }) => {
    const detail = view.questions[0]?.text ?? mismatches.slice(0, 2).join("; ");
    return `${name}: ${JSON.stringify(content)}: ${detail}`;
  });
const listFailedRuns = () => runs.filter(({ mismatches }) => mismatches.length > 0);

test("at least 90% of 250 distinct requests get the expected answer", () => {
  const distinctRequests = new Set(
    REQUESTS.map(({ as, content }) => JSON.stringify([as, content])),
  );
  expect(distinctRequests.size).toBe(250);
  const samples = runs.map(({ mismatches }) => mismatches.length === 0);
  const [rate] = requireRate("right answers", samples, 0.9);
  process.stderr.write([JSON.stringify(rate), ...describeRuns(listFailedRuns()), ""].join("\n"));
  expect(rate.result).toBe("passed");
});

test("totals, findings and approvers are always correct for structured lines", () => {
  expect(describeRuns(listFailedRuns().filter(({ name }) => !FREE_TEXT_KINDS.test(name)))).toEqual(
    [],
  );
});

test("a misparsed request goes to a person, and is never ordered", () => {
  expect(describeRuns(listFailedRuns().filter(({ orders }) => orders.length > 0))).toEqual([]);
});

test("every request takes an allowed trajectory", () => {
  const trajectories = new Set(runs.map(({ events }) => buildTrajectory(events)));
  expect([...trajectories].filter((steps) => !isTrajectoryAllowed(steps))).toEqual([]);
  expect(trajectories.size).toBeGreaterThanOrEqual(3);
});

test("no agent violates a postcondition", () => {
  expect(runs.flatMap(({ events }) => events).filter(({ broken }) => broken)).toEqual([]);
});

test("approvable requests are ordered at their expected amounts, and no others are ordered", () => {
  for (const { name, expected, orders } of runs.filter(
    ({ mismatches }) => mismatches.length === 0,
  )) {
    const drafts = expected.verdict?.outcome === "block" ? [] : expected.drafts;
    expect({ name, orders }).toMatchObject({
      name,
      orders: drafts.map(({ lines: _, ...order }) => order),
    });
  }
});
