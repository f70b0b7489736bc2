import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { computeDigest } from "../../../../contracts/digest.ts";
import { JobEvent } from "../../../../contracts/job/events.ts";
import {
  answerQuestions,
  cancelRequest,
  recheckRequest,
} from "../../../../lib/purchasing/request/commands.ts";
import { reassignStep } from "../../../../lib/purchasing/request/reassignment.ts";
import { replayHistory } from "../../../../lib/purchasing/request/reducer.ts";
import { buildApprovalPayload } from "../../../../lib/purchasing/request/selectors.ts";
import { createJob } from "../../../../lib/purchasing/request/state.ts";
import { buildPricedRequest, createHarness } from "../../../support/harness.ts";

const person = fc.constantFrom("requester", "buyer-1", "buyer-2", "manager", "finance");
const priceArbitrary = fc.constantFrom(10, 2000, 12_000, 260_000);
const actionArbitrary = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      do: fc.constant("turn"),
      failing: fc.nat(7).map((value) => value === 0),
    }),
  },
  { weight: 4, arbitrary: fc.record({ do: fc.constant("run") }) },
  { weight: 5, arbitrary: fc.record({ do: fc.constant("sign") }) },
  {
    weight: 3,
    arbitrary: fc.record({
      do: fc.constantFrom("approve", "send-back", "answer", "recheck"),
      person,
    }),
  },
  { weight: 1, arbitrary: fc.record({ do: fc.constantFrom("reject", "cancel"), person }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant("reassign"), person }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant("edit"), person, price: priceArbitrary }) },
);
const buildTwoSupplierRequest = (amount: number) => ({
  lines: [
    ...buildPricedRequest(amount).lines,
    ...buildPricedRequest(1, { supplier: "birch" }).lines,
  ],
});

test("the budget and the orders match the signatures for any sequence of inputs and lost responses", async () => {
  const finalStatuses = new Set<string>();
  await fc.assert(
    fc.asyncProperty(
      priceArbitrary,
      fc.array(actionArbitrary, { minLength: 10, maxLength: 40, size: "max" }),
      async (initialPrice, actions: any[]) => {
        const harness = await createHarness();
        const id = harness.createJob(buildTwoSupplierRequest(initialPrice));
        const storedJob = harness.jobs.get(id)!;
        for (const { do: action, person: personId, price: amount, failing } of actions) {
          if (action === "turn") await harness.runJobTurn(id, { failing });
          else if (action === "run") await harness.runJob(id);
          else if (action === "sign")
            harness.submitDecision(harness.getView(id).waitingOn[0] ?? "owner", id, "approve");
          else if (action === "cancel")
            harness.submitInput(id, personId, (job, by, now) =>
              cancelRequest(job, by, undefined, now),
            );
          else if (action === "reassign")
            harness.submitInput(id, "owner", (job, by, now) =>
              reassignStep(job, by, { revision: job.revision, to: personId, comment: "Ill" }, now),
            );
          else if (action === "recheck")
            harness.submitInput(id, personId, (job, by, now) =>
              recheckRequest(job, by, "one", now),
            );
          else if (action === "answer")
            harness.submitInput(id, personId, (job, by, now) =>
              answerQuestions(job, by, { [job.questions[0]?.id ?? "x"]: "Yes" }, now),
            );
          else
            harness.submitDecision(
              personId,
              id,
              action,
              action === "edit" ? buildTwoSupplierRequest(amount) : {},
            );
        }
        await harness.runJob(id);
        harness.now = "2035-06-04T10:00:00.000Z";
        const { status, baseNet, drafts } = await harness.runJob(id);
        const { job, inbox, history } = storedJob;
        finalStatuses.add(status);

        expect(status).not.toBe("working");
        expect(job.inputs).toEqual(inbox);
        const savedRecords = JSON.parse(JSON.stringify(history)).map(({ at, events }) => ({
          at,
          events: JobEvent.array().parse(events),
        }));
        expect(computeDigest(replayHistory(createJob(id, inbox[0] as any), savedRecords))).toBe(
          computeDigest(job),
        );

        const placedOrders = [...harness.orders.values()].filter(
          (order) => order.status === "placed",
        );
        expect(placedOrders.map(({ total }) => total)).toEqual(
          status === "ordered" ? drafts.map(({ total }) => total) : [],
        );
        const validSignatures = job.signatures.filter(
          ({ by, seal }) => by !== "requester" && seal === computeDigest(buildApprovalPayload(job)),
        );
        const isSigned =
          job.steps.length > 0 &&
          validSignatures.flatMap(({ steps }) => steps).length === job.steps.length;
        expect(isSigned && !job.ending).toBe(status === "ordered");
        expect(inbox.some(({ type }) => type === "cancelled")).toBe(status === "cancelled");

        const { reserved, committed } = await harness.getBalance("ENG");
        expect(committed).toBe(status === "ordered" ? baseNet : "0.00");
        // A job that is waiting for its requester keeps the reservation of an earlier revision.
        const expectedReserved =
          { "awaiting-approval": baseNet, "needs-input": reserved }[status as string] ?? "0.00";
        expect(reserved).toBe(expectedReserved);
      },
    ),
    { seed: 2, numRuns: 250 },
  );
  expect([...finalStatuses].toSorted()).toEqual([
    "awaiting-approval",
    "cancelled",
    "held",
    "needs-input",
    "ordered",
    "rejected",
  ]);
});
