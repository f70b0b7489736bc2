import { expect, jest, test } from "@jest/globals";
import { createCurrentContext, getJobStatus } from "../../lib/purchasing/request/selectors.ts";
import { loadExampleWorkspace } from "../support/workspace.ts";

jest.unstable_mockModule("../../functions/agents/research/skills.ts", () => ({
  createResearchSkills: () => ({ "check-supplier": () => Promise.reject(new Error("down")) }),
}));
const { runJobOffline } = await import("../../cli/dry-run.ts");

test("a dry run returns a verdict where a job would wait for a buyer to review the supplier", async () => {
  const context = createCurrentContext(new Date().toISOString(), await loadExampleWorkspace());
  const lines = [{ description: "Jig", quantity: "1", unitPrice: "9", supplier: "Fir Ltd" }];
  const submittedInput = {
    type: "submitted",
    by: "requester",
    at: context.now,
    day: context.today,
  };
  const job = await runJobOffline(
    { ...submittedInput, bundle: "one", ask: { lines } } as any,
    context,
  );
  expect(getJobStatus(job)).toBe("awaiting-approval");
  expect(job.verdict?.findings).toMatchObject([
    { code: "supplier-new" },
    { code: "supplier-unverified" },
  ]);
});
