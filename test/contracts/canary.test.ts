import { expect, test } from "@jest/globals";
import { isInCanary } from "../../contracts/workspace/canary.ts";

const JOB_IDS = Array.from({ length: 5000 }, (_, index) => `job-${index}`);
const filterCanaryJobs = (jobIds: string[], salt: string, share: number) =>
  jobIds.filter((jobId) => isInCanary(jobId, { salt, share }));

test.each([1, 10, 50, 99])("a share of %d%% selects that percentage of jobs", (share) => {
  expect(filterCanaryJobs(JOB_IDS, "a", share).length / JOB_IDS.length).toBeCloseTo(
    share / 100,
    1.5,
  );
});

test("a job stays in the canary as the share grows, and assignment is independent between salts", () => {
  const canaryJobs = filterCanaryJobs(JOB_IDS, "a", 10);
  expect(filterCanaryJobs(canaryJobs, "a", 20)).toEqual(canaryJobs);
  expect(filterCanaryJobs(canaryJobs, "b", 10).length / canaryJobs.length).toBeCloseTo(0.1, 1);
});
