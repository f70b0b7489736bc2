// Fills a stack's stores with copies of a real job, because running thousands would take minutes.
import { connectStores } from "../support/stores.ts";
import { CHAIR_REQUEST, type Stack } from "./stack.ts";
import { runConcurrently } from "./timing.ts";

const SUBMISSION_INTERVAL_MS = 50 * 60_000;

/**
 * Returns a function that adds copies until there are `targetCount`. One copy in 50 waits for a
 * buyer, and the rest are ordered.
 */
export async function createJobSeeder(stack: Stack) {
  const stores = await connectStores(stack.runtime);
  const ids = [await stack.placeOrder(CHAIR_REQUEST), await stack.submitRequest(CHAIR_REQUEST)];
  await stack.waitUntilIdle();
  const [orderedSummary, waitingSummary] = await stores.readSummaries(ids);
  const events = (await stores.readHistory(orderedSummary.id)).flatMap((record) => record.events);
  const { order } = events.find(({ type }) => type === "placed");
  const [draft] = events.find(({ type }) => type === "drafted").drafts;

  async function copyJob(index: number) {
    const summary = index % 50 === 0 ? waitingSummary : orderedSummary;
    const id = index.toString(32).padStart(16, "0");
    const submittedAt = new Date(Date.now() - (index + 1) * SUBMISSION_INTERVAL_MS).toISOString();
    const day = submittedAt.slice(0, 10);
    await stores.writeSummary({ ...summary, id, submittedAt, day, wakeOn: undefined });
    if (summary === waitingSummary) return;
    await stores.writeOrder({
      order: { ...order, request: id, number: `PO-${20_000_000 - index}` },
      details: { request: id, revision: 1, draft, requester: "requester", signers: ["buyer-1"] },
    });
  }

  let copyCount = 0;
  return async (targetCount: number) => {
    await runConcurrently(16, targetCount - copyCount, (index) => copyJob(copyCount + index));
    copyCount = targetCount;
  };
}
