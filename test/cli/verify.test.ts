// Tests the parts of `verify` that need no stack. test/evals runs the command itself.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { listMismatches } from "../../cli/verify/expected-result.ts";
import { formatVerificationReport } from "../../cli/verify/format-report.ts";
import { loadPastRequests } from "../../cli/verify/past-requests.ts";
import {
  computeMinSamples,
  computeWilsonInterval,
  requireRateWithConfidence,
} from "../../cli/verify/rates.ts";
import { loadModelKeys } from "../../cli/verify/secrets.ts";
import { buildSuite } from "../../cli/verify/suites.ts";
import { isTrajectoryAllowed } from "../../cli/verify/trajectory.ts";
import { createWorkspaceDirectory, loadExampleWorkspace } from "../support/workspace.ts";

// Newcombe (1998), Two-sided confidence intervals for the single proportion, table I.
test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
])("the Wilson interval of %i in %i", (passCount, sampleCount, low, high) => {
  expect(computeWilsonInterval(passCount / sampleCount, sampleCount)).toEqual({
    low: expect.closeTo(low, 4),
    high: expect.closeTo(high, 4),
  });
});

test.each([
  [35, 35, { result: "passed" }],
  [34, 34, { result: "too-few", needs: 35 }],
  [38, 40, { result: "too-few", needs: 139 }],
  [190, 200, { result: "passed" }],
  [1899, 2000, { result: "failed" }],
])("%i of %i against a minimum pass rate of 0.95", (passCount, sampleCount, expected) => {
  const samples = Array.from({ length: sampleCount }, (_, index) => index < passCount);
  expect(requireRateWithConfidence("rate", samples, 0.95)).toMatchObject([expected]);
});

test("a minimum pass rate of 0.99 requires 61 samples", () =>
  expect(computeMinSamples(0.99)).toBe(61));

test.each([
  "read-request check-supplier judge-draft challenge-draft place-order",
  "read-request check-supplier challenge-draft approved place-order",
  "read-request intake:check-supplier judge-draft challenge-draft",
  "read-request asked judge-draft challenge-draft",
  "read-request check-supplier",
])("the trajectory %s is not allowed", (steps) => expect(isTrajectoryAllowed(steps)).toBe(false));

test("comparison covers only the expected fields, and ignores message text and the order of findings", () => {
  const findings = [{ code: "split", message: "One" }, { code: "duplicate" }];
  const actual = { lines: [{ quantity: "2", net: "1.50" }], findings };
  expect(
    listMismatches({ lines: [{ quantity: "2.0" }], findings: findings.toReversed() }, actual),
  ).toEqual([]);
  expect(listMismatches({ lines: [{ net: "1.51" }], findings: [] }, actual)).toEqual([
    'lines[0].net: "1.50", not "1.51"',
    "findings: duplicate, split, not none",
  ]);
});

test.each([
  ['{"verdict": {"outcom": "pass"}}', /paper.expected.json: verdict.outcom is not a known field/],
  ['{"as": "nobody"}', /paper.expected.json: nobody is not in people.csv/],
  ["{", /paper.expected.json is not valid JSON/],
])("the expected answer %s is refused", async (text, message) => {
  const directory = await createWorkspaceDirectory({ "requests/paper.expected.json": text });
  await expect(loadPastRequests(directory, await loadExampleWorkspace())).rejects.toThrow(message);
});

test("an expected answer with no request is refused, and not silently skipped", async () => {
  const directory = await createWorkspaceDirectory();
  await rm(join(directory, "requests", "paper.json"));
  await expect(loadPastRequests(directory, await loadExampleWorkspace())).rejects.toThrow(
    /has no request/,
  );
});

test("only model keys are read from a secrets file, and errors never include a secret", async () => {
  const modelKeys = { "models/a.example": { apiKey: "k" } };
  const directory = await createWorkspaceDirectory({
    "good.json": JSON.stringify({ ...modelKeys, slack: { botToken: "t" }, "erp/b.example": {} }),
    "bad.json": '{"models/a.example": sesame}',
  });
  expect(await loadModelKeys(join(directory, "good.json"))).toEqual(modelKeys);
  await expect(loadModelKeys(join(directory, "bad.json"))).rejects.toThrow(
    /^(?!.*sesame).*must be JSON/,
  );
});

test("a rate just below its minimum is never rounded up to the minimum", () => {
  const buildSamples = (passCount: number, sampleCount: number) =>
    Array.from({ length: sampleCount }, (_, index) => index < passCount);
  const formatReport = (passCount: number, sampleCount: number) => {
    const suite = buildSuite(
      "policy",
      requireRateWithConfidence("right", buildSamples(passCount, sampleCount), 0.98),
      [],
    );
    const report = { bundle: "", measured: {}, suites: [suite], trajectories: [], faults: [] };
    return formatVerificationReport(report as never);
  };
  expect(formatReport(48, 49)).toMatch(/48 of 49 +97\.9% .* 98% +FAILED/);
  for (let sampleCount = 1; sampleCount < 200; sampleCount += 1)
    expect(formatReport(sampleCount, sampleCount)).toMatch(/ 100% +[\d.]+% to 100% /);
});
