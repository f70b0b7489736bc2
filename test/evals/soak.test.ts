// Runs a short soak test, then proves that each check can fail on a corrupted copy of the evidence.
import { beforeAll, expect, test } from "@jest/globals";
import { CHECKS } from "../soak/checks.ts";
import { FAULT_NAMES } from "../soak/faults.ts";
import { type Evidence, runSoak } from "../soak/run.ts";
import { formatCents, toCents } from "../soak/workspace.ts";
import { createTempDirectory } from "../support/workspace.ts";

let evidence: Evidence;
beforeAll(async () => {
  const [assembly, directory] = [process.env.ASSEMBLY as string, await createTempDirectory()];
  evidence = await runSoak({ seed: 1, jobCount: 60, kills: 2, assembly, directory });
}, 600_000);

test.each(Object.keys(CHECKS))("%s", (name) => expect(CHECKS[name](evidence)).toEqual([]));

test("every kind of fault was injected, and concurrent users caused conflicts", () => {
  expect(Object.keys(evidence.faultCounts).toSorted()).toEqual(FAULT_NAMES.toSorted());
  expect(evidence.kills).toBe(2);
  expect(
    evidence.jobs.flatMap(({ sentInputs }) => sentInputs).map(({ status }) => status),
  ).toContain(409);
});

/** Selects the evidence for one request that was only submitted, approved and ordered. */
function selectOrderedJob(soakEvidence: Evidence) {
  const job = soakEvidence.jobs.find(
    ({ sentInputs, view }) =>
      view.status === "ordered" &&
      sentInputs.every(
        ({ input, status }) => status >= 300 || ["submitted", "approved"].includes(input.type),
      ),
  );
  const { records } = job.history;
  const approvalRecord = records.findLast(({ events }) =>
    events.some(({ type }) => type === "approved"),
  );
  return {
    soakEvidence,
    job,
    records,
    approvalRecord,
    approval: approvalRecord.events.findLast(({ type }) => type === "approved"),
    order: soakEvidence.orders.find(({ request }) => request === job.id),
    budget: soakEvidence.budgets[0],
  };
}

const addOneCent = (amount: string) => formatCents(toCents(amount) + 1);
const removeItem = (items: unknown[], item: unknown) => items.splice(items.indexOf(item), 1);
const buildAcknowledgedInput = (input: object) => ({ input, status: 200, isCertain: true });

/** Corruptions of the evidence, keyed by check name and then by the expected message fragment. */
const CORRUPTIONS: Record<
  keyof typeof CHECKS,
  Record<string, (parts: ReturnType<typeof selectOrderedJob>) => unknown>
> = {
  "nothing acknowledged is lost": {
    "submitted by": ({ job }) => (job.history = { status: 404 }),
    "approved by": ({ approvalRecord, approval }) => removeItem(approvalRecord.events, approval),
    "had no effect": ({ job, approvalRecord }) => {
      approvalRecord.events.push({ type: "cancelled", by: "buyer-1" });
      job.sentInputs.push(buildAcknowledgedInput({ type: "cancelled", by: "buyer-1" }));
    },
    "signed, but not ordered": ({ soakEvidence, order }) => removeItem(soakEvidence.orders, order),
  },
  "nothing is invented": {
    "never acknowledged": ({ soakEvidence }) => soakEvidence.listedJobs.push({ id: "stray" }),
    "never sent": ({ approval }) => (approval.by = "auditor"),
    "counted twice": ({ job, records }) =>
      records[0].events.push(...job.sentInputs.map(() => records[0].events[0])),
  },
  "no order is doubled": {
    " to ": ({ soakEvidence, order }) => soakEvidence.orders.push({ ...order, number: "PO-0" }),
    "PO-": ({ soakEvidence, order }) => soakEvidence.orders.push({ ...order, supplier: "damson" }),
  },
  "no order is unsigned": {
    "lacks a signature": ({ approval }) => (approval.by = "auditor"),
    "not what was signed": ({ order }) => (order.net = addOneCent(order.net)),
  },
  "no job is stuck": {
    "is still working": ({ job }) => (job.view.status = "working"),
    "listed as": ({ soakEvidence }) => (soakEvidence.listedJobs[0].status = "working"),
    "holds 1 messages": ({ soakEvidence }) => (soakEvidence.queues.DeadLetters = 1),
  },
  "budgets equal the orders": {
    "has committed": ({ budget }) => (budget.committed = addOneCent(budget.committed)),
    "0.01 reserved": ({ budget }) => (budget.reserved = "0.01"),
    overspent: ({ soakEvidence }) => (soakEvidence.limits.ENG = 1),
  },
  "every history is valid": {
    "broken at record": ({ approval }) => (approval.comment = "Unseen"),
    "broken at record 1": ({ records }) => records.splice(1, 1),
    "is not signed": ({ records }) => records.pop(),
  },
  "memory is flat": {
    "runtime grew": ({ soakEvidence }) =>
      soakEvidence.memory.heapSamples.runtime.forEach(
        (sample, index) => (sample.bytes += index * 2 ** 22),
      ),
    "too short": ({ soakEvidence }) => soakEvidence.memory.heapSamples.runtime.splice(1),
  },
};

test.each(
  Object.entries(CORRUPTIONS).flatMap(([name, corruptions]) =>
    Object.keys(corruptions).map((expectedText) => [name, expectedText]),
  ),
)('"%s" can fail, with "%s"', (name, expectedText) => {
  const corruptedEvidence = JSON.parse(JSON.stringify(evidence));
  CORRUPTIONS[name][expectedText](selectOrderedJob(corruptedEvidence));
  expect(CHECKS[name](corruptedEvidence)).toContainEqual(expect.stringContaining(expectedText));
});
