// Builds the tasks that apply signed drafts, cancellations and receipts to the ERP.
import type { DraftOrder } from "../../../contracts/purchasing/draft.ts";
import { formatOrderSubject, type OrderSubject } from "../../../contracts/purchasing/order.ts";
import type { Task } from "../../../lib/governance/task-state.ts";
import { getPeopleById } from "../../../lib/purchasing/approval/approval-chain.ts";
import { isSameOrder } from "../../../lib/purchasing/order/drafting.ts";
import {
  buildApprovalPayload,
  type CurrentContext,
} from "../../../lib/purchasing/request/selectors.ts";
import { ANONYMOUS_REQUESTER, type Job } from "../../../lib/purchasing/request/state.ts";
import { createPrincipal, createTask } from "./tasks.ts";

const grantOrderRights = (personId: string): Task["onBehalfOf"] =>
  createPrincipal(personId, "request", "order");

function parseOrderSubject(subject: string): OrderSubject {
  const [currency = "", ...supplier] = subject.split("/");
  return { currency, supplier: supplier.join("/") };
}

const isChangePending = (job: Job, subject: string): boolean =>
  !job.changes.some((change) => formatOrderSubject(change) === subject);

/** Lists the orders that may be open. An attempted order may exist, whatever the ERP returned. */
const listPossiblyOpenOrders = (job: Job): string[] =>
  job.attemptedOrders.filter(
    (subject) =>
      (job.orders.find((order) => formatOrderSubject(order) === subject)?.status ?? "placed") ===
      "placed",
  );

export function buildWithdrawOrderTasks(job: Job): Task[] {
  const { ending } = job;
  if (ending?.type !== "cancelled") return [];
  return listPossiblyOpenOrders(job)
    .filter((subject) => isChangePending(job, subject))
    .map((subject) =>
      createTask(
        "withdraw-order",
        subject,
        "Withdraw the order",
        grantOrderRights(ending.by),
        parseOrderSubject(subject),
      ),
    );
}

export const buildCloseOrderTasks = (job: Job): Task[] =>
  job.pendingClosures
    .filter((closure) => isChangePending(job, formatOrderSubject(closure)))
    .map(({ by, supplier, currency, net }) =>
      createTask(
        "close-order",
        formatOrderSubject({ supplier, currency }),
        "Close the order",
        grantOrderRights(by),
        {
          supplier,
          currency,
          net,
        },
      ),
    );

/**
 * Builds the next tasks for a signed revision: withdrawals, then amendments, then new orders. It
 * returns none after an ERP refusal, because continuing could buy the same goods twice. The tasks
 * run on behalf of the last signer who is still in people.csv.
 */
export function buildOrderTasks(job: Job, { workspace }: CurrentContext): Task[] {
  const { drafts = [], signatures, orderedDrafts, changes, request } = job;
  const signer = signatures.findLast(({ by }) => getPeopleById(workspace).has(by))?.by;
  const principal = signer
    ? grantOrderRights(signer)
    : createPrincipal(signatures.at(-1)?.by ?? ANONYMOUS_REQUESTER);
  const approvalPayload = buildApprovalPayload(job);
  const buildDraftTasks = (
    skill: "place-order" | "amend-order",
    goal: string,
    selectedDrafts: DraftOrder[] = [],
  ): Task[] =>
    selectedDrafts.map((draft) =>
      createTask(skill, formatOrderSubject(draft), goal, principal, {
        draft,
        seal: approvalPayload,
        neededBy: request?.neededBy,
      }),
    );

  const { fresh: newDrafts, changed: changedDrafts } = Object.groupBy(drafts, (draft) => {
    const subject = formatOrderSubject(draft);
    const status = job.orders.find((order) => formatOrderSubject(order) === subject)?.status;
    if (!status) return "fresh";
    const isDone =
      !isChangePending(job, subject) ||
      (status !== "cancelled" && isSameOrder(draft, orderedDrafts[subject]));
    return isDone ? "done" : "changed";
  });
  const withdrawalTasks = listPossiblyOpenOrders(job)
    .filter((subject) => !(subject in approvalPayload.drafts) && isChangePending(job, subject))
    .map((subject) =>
      createTask("withdraw-order", subject, "Withdraw the order", principal, {
        ...parseOrderSubject(subject),
        seal: approvalPayload,
      }),
    );

  if (changes.some(({ refused }) => refused)) return [];
  const phases = [
    withdrawalTasks,
    buildDraftTasks("amend-order", "Amend the order", changedDrafts),
    buildDraftTasks("place-order", "Place the signed order", newDrafts),
  ];
  return phases.find((phase) => phase.length > 0) ?? [];
}
