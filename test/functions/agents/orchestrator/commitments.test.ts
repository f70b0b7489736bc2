import { expect, test } from "@jest/globals";
import Big from "big.js";
import * as fc from "fast-check";
import { createInMemoryLedgers } from "../../../../cli/dry-run.ts";
import {
  MAX_ROOT_RESERVATIONS,
  updateCommitments,
} from "../../../../functions/agents/orchestrator/commitments.ts";
import {
  buildCostCentreLedgerKey,
  Commitments,
  commitReservation,
  computeBudgetBalance,
  type ReservationOwner,
  setReservation,
} from "../../../../lib/purchasing/budget/budgets.ts";
import { buildPricedRequest, createHarness } from "../../../support/harness.ts";

const day = "2035-06-04";
const buildHolder = (id: string): ReservationOwner => ({ id, day, settlementCount: 0 });
const BUDGET = { costCentre: "ENG", amount: "1000", spent: "0" };

/** Adds `reservationCount` zero-amount reservations to ENG, so that its ledger is split. */
async function fillUntilSplit(
  ledgers: ReturnType<typeof createInMemoryLedgers>,
  reservationCount = MAX_ROOT_RESERVATIONS,
) {
  const holds = Object.fromEntries(
    Array.from({ length: reservationCount - 1 }, (_, index) => [`other-${index}`, [day, "0", 0]]),
  );
  await ledgers.update(buildCostCentreLedgerKey("ENG"), Commitments, (ledger) => ({
    ...ledger,
    holds,
  }));
  await updateCommitments(
    "ENG",
    "last",
    (ledger) => setReservation(ledger, buildHolder("last"), "0"),
    ledgers,
  );
}

test("a ledger's items stay small regardless of the number of open reservations", async () => {
  const ledgers = createInMemoryLedgers();
  await fillUntilSplit(ledgers);
  for (let jobId = 0; jobId < 300; jobId++)
    await updateCommitments(
      "ENG",
      `${jobId}`,
      (ledger) => setReservation(ledger, buildHolder(`${jobId}`), "0.01"),
      ledgers,
    );
  for (const jobId of ["7", "7", "other-1"])
    await updateCommitments(
      "ENG",
      jobId,
      (ledger) => commitReservation(ledger, BUDGET, buildHolder(jobId), new Big(5)),
      ledgers,
    );
  const rootLedger = await ledgers.read(buildCostCentreLedgerKey("ENG"), Commitments);
  expect(Object.keys(rootLedger.holds)).toHaveLength(MAX_ROOT_RESERVATIONS - 1);
  expect(Object.values(computeBudgetBalance(rootLedger, BUDGET)).map(String)).toEqual([
    "2.99",
    "10",
    "987.01",
  ]);
});

test("in a split ledger, jobs that race and crash never reserve more than the budget", async () => {
  const harness = await createHarness({ "budgets.csv": "cost centre,amount\nENG,1000\n" });
  const { ledgers } = harness;
  const originalAmend = ledgers.update.bind(ledgers);
  await fillUntilSplit(ledgers);
  const pricesArbitrary = fc.array(fc.integer({ min: 100, max: 700 }), {
    minLength: 2,
    maxLength: 5,
  });
  const property = fc.asyncProperty(
    fc.scheduler(),
    pricesArbitrary,
    fc.array(fc.boolean(), { maxLength: 8 }),
    async (scheduler, amounts, crashes) => {
      ledgers.update = async (...args) => {
        await scheduler.schedule(Promise.resolve());
        const value = await originalAmend(...args);
        if (args[0].startsWith("part/") && crashes.pop()) throw new Error("It crashed");
        return value;
      };
      const runWithRetry = (id: string) =>
        harness
          .runJob(id)
          .catch((error) =>
            error.message === "It crashed" ? runWithRetry(id) : Promise.reject(error),
          );
      const views = await scheduler.waitFor(
        Promise.all(
          amounts.map((price) => runWithRetry(harness.createJob(buildPricedRequest(price)))),
        ),
      );
      const pendingViews = views.filter(({ status }) => status === "awaiting-approval");
      const reserved = pendingViews.reduce((sum, { baseNet }) => sum + Number(baseNet), 0);
      expect(reserved).toBeGreaterThan(0);
      expect(reserved).toBeLessThanOrEqual(1000);
      expect(await harness.getBalance("ENG")).toMatchObject({ reserved: reserved.toFixed(2) });

      for (const { id } of pendingViews)
        harness.submitDecision("buyer-1", id, "reject", { comment: "No" });
      await scheduler.waitFor(Promise.all(pendingViews.map(({ id }) => runWithRetry(id))));
      expect(await harness.getBalance("ENG")).toMatchObject({ available: "1000.00" });
      harness.jobs.clear();
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 25 });
});
