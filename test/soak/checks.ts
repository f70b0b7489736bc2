// Invariants that must hold after a soak test.
// They use no product code, and each returns a list of violations.
import { hash, verify } from "node:crypto";
import type { Evidence } from "./run.ts";
import { TERMINAL_STATUSES } from "./simulated-job.ts";
import { APPROVAL_STEPS, type Line, toCents, toEuroCents } from "./workspace.ts";

type JobEvidence = Evidence["jobs"][number];

const MEGABYTE = 2 ** 20;
/** The allowed growth of a thread's live heap between two samples when nothing leaks. */
const MAX_HEAP_GROWTH_BYTES = 3 * MEGABYTE;

const reportUnless = (condition: unknown, violation: string) => (condition ? [] : [violation]);
const sumCents = (cents: number[]) => cents.reduce((sum, amount) => sum + amount, 0);
const listEvents = ({ history }: JobEvidence) =>
  (history.records ?? []).flatMap(({ events }) => events);
const computeNetCents = ({ quantity, unitPrice }: Line) => quantity * toCents(unitPrice);
const isAcknowledged = ({ status }) => status < 300;

/** Whether `recorded` contains all of `sent`. The product stores numbers as decimal strings. */
function isRecorded(sent: unknown, recorded: any): boolean {
  if (typeof sent !== "object") return sent === recorded || Number(sent) === Number(recorded);
  const hasSameLength = !Array.isArray(sent) || sent.length === recorded?.length;
  return (
    hasSameLength &&
    Object.entries(sent!).every(([key, value]) => isRecorded(value, recorded?.[key]))
  );
}

/** Maps each revision that all required approvers signed to the lines last requested before it. */
function getSignedRevisions(job: JobEvidence) {
  const linesByRevision = new Map<number, Line[]>();
  let lines: Line[] = [];
  let approvals = [];
  for (const event of listEvents(job)) {
    if (event.type === "submitted") lines = event.ask.lines;
    if (event.type === "edited" || event.type === "amended") lines = event.lines;
    if (["edited", "amended", "sent-back", "rejected"].includes(event.type)) approvals = [];
    if (event.type !== "approved") continue;
    approvals.push(event);
    const net = sumCents(lines.map((line) => toEuroCents(computeNetCents(line), line.currency)));
    const isSignedBy = (people: string[]) =>
      approvals.some(({ by, revision }) => revision === event.revision && people.includes(by));
    if (APPROVAL_STEPS.every(({ above, people }) => net <= above || isSignedBy(people)))
      linesByRevision.set(event.revision, lines);
  }
  return linesByRevision;
}

/** Returns each order in the ERP with its job and the signed line that it must match. */
function joinOrdersToLines({ orders, jobs }: Evidence) {
  const jobsById = new Map(jobs.map((job) => [job.id, job]));
  return orders.map((order) => {
    const job = jobsById.get(order.request);
    const lines = job && getSignedRevisions(job).get(order.revision);
    return { order, job, line: lines?.find(({ supplier }) => supplier === order.supplier) };
  });
}

function checkNothingLost({ jobs, orders }: Evidence) {
  const ordersByRequest = Map.groupBy(orders, ({ request }) => request);
  return jobs.flatMap((job) => {
    const { id, sentInputs, view } = job;
    const events = listEvents(job);
    const jobOrders = ordersByRequest.get(id) ?? [];
    const hasTakenEffect = ({ type, number, net }: any) => {
      if (type === "cancelled") return jobOrders.every(({ status }) => status !== "placed");
      return (
        type !== "closed" ||
        jobOrders.some((order) => isRecorded({ number, net, status: type }, order))
      );
    };
    const lastUserEvent = events.findLast(({ by, type }) => by && type !== "resumed");
    const expectedLines =
      lastUserEvent?.type === "approved"
        ? getSignedRevisions(job).get(lastUserEvent.revision)
        : undefined;
    const isOrdered = (line: Line) =>
      jobOrders.some(
        ({ supplier, status, net }) =>
          supplier === line.supplier &&
          (status === "closed" || (status === "placed" && toCents(net) === computeNetCents(line))),
      );
    return [
      ...sentInputs.filter(isAcknowledged).flatMap(({ input }) => {
        const label = `${id}: ${input.type} by ${input.by}`;
        return events.some((event) => isRecorded(input, event))
          ? reportUnless(hasTakenEffect(input), `${label} had no effect`)
          : [`${label} was acknowledged, and is not in the history`];
      }),
      // An amendment stops at the ERP's first rejection, which then appears in `view.reason`.
      ...reportUnless(
        !expectedLines || view.reason || expectedLines.every(isOrdered),
        `${id} was signed, but not ordered`,
      ),
    ];
  });
}

function checkNothingInvented({ jobs, listedJobs }: Evidence) {
  const ids = new Set(jobs.map(({ id }) => id));
  return [
    ...listedJobs.filter(({ id }) => !ids.has(id)).map(({ id }) => `${id} was never acknowledged`),
    ...jobs.flatMap((job) => {
      const unmatchedInputs = new Set(
        job.sentInputs.filter((sentInput) => isAcknowledged(sentInput) || !sentInput.isCertain),
      );
      const consumeInput = (event) =>
        unmatchedInputs.delete([...unmatchedInputs].find(({ input }) => isRecorded(input, event)));
      return listEvents(job)
        .filter((event) => event.by && event.at && !consumeInput(event))
        .map(
          ({ type, by }) => `${job.id}: ${type} by ${by} was refused, never sent, or counted twice`,
        );
    }),
  ];
}

const checkNoDuplicateOrders = ({ orders }: Evidence) =>
  [
    ...Map.groupBy(orders, ({ number }) => number),
    ...Map.groupBy(orders, ({ request, supplier }) => `${request} to ${supplier}`),
  ].flatMap(([name, group]) =>
    reportUnless(group.length === 1, `${name} is ${group.length} orders`),
  );

const checkOrdersSigned = (evidence: Evidence) =>
  joinOrdersToLines(evidence).flatMap(({ order: { number, status, net, currency }, line }) => {
    if (!line) return [`${number} lacks a signature`];
    const isSigned =
      status === "closed"
        ? toCents(net) <= computeNetCents(line)
        : toCents(net) === computeNetCents(line);
    return reportUnless(isSigned && currency === line.currency, `${number} is not what was signed`);
  });

function checkNoStuckJobs({ jobs, listedJobs, queues }: Evidence) {
  const statuses = new Map(listedJobs.map(({ id, status }) => [id, status]));
  return [
    ...jobs.flatMap(({ id, view: { status, reason } }) => [
      ...reportUnless(TERMINAL_STATUSES.includes(status), `${id} is still ${status}: ${reason}`),
      ...reportUnless(
        statuses.get(id) === status,
        `${id} is ${status}, but listed as ${statuses.get(id)}`,
      ),
    ]),
    ...Object.entries<number>(queues).flatMap(([queue, messageCount]) =>
      reportUnless(!messageCount, `${queue} holds ${messageCount} messages`),
    ),
  ];
}

function checkBudgetsMatchOrders(evidence: Evidence) {
  const activeOrders = joinOrdersToLines(evidence).filter(
    ({ order }) => order.status !== "cancelled",
  );
  return Object.entries(evidence.limits).flatMap(([centre, limit]) => {
    const { committed, reserved, available } = evidence.budgets.find(
      ({ costCentre }) => costCentre === centre,
    );
    const orderedCents = sumCents(
      activeOrders
        .filter(({ line }) => line?.costCentre === centre)
        .map(({ order }) => toEuroCents(toCents(order.net), order.currency)),
    );
    const isEqual =
      toCents(committed) === orderedCents && toCents(available) === limit - orderedCents;
    return [
      ...reportUnless(
        isEqual,
        `${centre} has committed ${committed}, for orders of ${orderedCents / 100}`,
      ),
      ...reportUnless(toCents(reserved) === 0, `${centre} still has ${reserved} reserved`),
      ...reportUnless(orderedCents <= limit, `${centre} is overspent`),
    ];
  });
}

const withSortedKeys = (_: string, value: unknown) =>
  value?.constructor?.name === "Object"
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : value;

const checkHashChains = ({ jobs, publicKey }: Evidence) =>
  jobs.flatMap(({ id, history: { records = [], signature = "" } }) => {
    let previous = null;
    for (const [seq, { hash: storedHash, ...record }] of records.entries()) {
      const isNext = record.job === id && record.seq === seq && record.previous === previous;
      previous = hash("sha256", JSON.stringify(record, withSortedKeys));
      if (!isNext || previous !== storedHash) return [`${id} is broken at record ${seq}`];
    }
    const lastHash = Buffer.from(previous ?? "");
    return reportUnless(
      verify("sha256", lastHash, publicKey, Buffer.from(signature, "base64")),
      `${id} is not signed`,
    );
  });

/** Returns the minimum of the last third of `samples` minus the minimum of the first third. */
export function computeHeapGrowth(samples: { bytes: number }[]) {
  const thirdLength = Math.ceil(samples.length / 3);
  const getMinBytes = (subset: typeof samples) => Math.min(...subset.map(({ bytes }) => bytes));
  return getMinBytes(samples.slice(-thirdLength)) - getMinBytes(samples.slice(0, thirdLength));
}

const checkMemoryStable = ({ memory: { heapSamples } }: Evidence) => [
  ...reportUnless(
    heapSamples.runtime?.length > 1,
    "The last process's run was too short to measure",
  ),
  ...Object.entries(heapSamples).flatMap(([thread, samples]) => {
    const growth = computeHeapGrowth(samples);
    return reportUnless(
      growth <= MAX_HEAP_GROWTH_BYTES,
      `${thread} grew by ${(growth / MEGABYTE).toFixed(1)} MB`,
    );
  }),
];

export const CHECKS = {
  "nothing acknowledged is lost": checkNothingLost,
  "nothing is invented": checkNothingInvented,
  "no order is doubled": checkNoDuplicateOrders,
  "no order is unsigned": checkOrdersSigned,
  "no job is stuck": checkNoStuckJobs,
  "budgets equal the orders": checkBudgetsMatchOrders,
  "every history is valid": checkHashChains,
  "memory is flat": checkMemoryStable,
};
