// Builds the notification text for a finished job.
import type { SubmittedInput } from "../../contracts/job/inputs.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import type { StoredJob } from "../application/requests/load-job.ts";
import { getPersonName } from "../purchasing/approval/approval-chain.ts";
import { evolve, listTimestampedEvents } from "../purchasing/request/reducer.ts";
import { listErpRefusals } from "../purchasing/request/selectors.ts";
import { createJob, type Job } from "../purchasing/request/state.ts";
import { formatMoney } from "../values/money.ts";

/** Returns the job's state at its last `finished` event, since it may have been amended later. */
export function getLastFinishedState({ job, history }: StoredJob): Job {
  if (job.finished) return job;
  const events = listTimestampedEvents(history);
  return events
    .slice(0, events.findLastIndex(({ event }) => event.type === "finished") + 1)
    .reduce(
      (state, { event, at }) => evolve(state, event, at),
      createJob(job.id, job.inputs[0] as SubmittedInput),
    );
}

type NotificationText = [subject: string, lead: string];

/** Formats each open order, for example as `PO-7 at EUR 189.00 before tax`. */
const formatOpenOrders = ({ orders }: Job): string[] =>
  orders
    .filter(({ status }) => status === "placed")
    .map(({ number, net, currency }) => `${number} at ${formatMoney(net, currency)} before tax`);

/** Builds the text for a requester whose request was rejected or cancelled by someone else. */
export function formatEndingText(job: Job, workspace: Workspace): NotificationText {
  const { type, by = "", comment } = job.ending ?? {};
  const describeAction = (target: string): string =>
    `${getPersonName(by, workspace)} ${type} ${target}${comment ? `: ${comment}` : "."}`;
  if (job.finished !== "ordered") return [`Your request was ${type}`, describeAction("it")];
  if (type === "cancelled")
    return [
      "Your open orders were cancelled",
      `What was received stands. ${describeAction("the rest")}`,
    ];
  return [
    "Your amendment was rejected, and the order stands",
    `Still on order: ${formatOpenOrders(job).join(", ")}. ${describeAction("the amendment")}`,
  ];
}

/** Describes the state after the ERP refused a change and, if `isBuyer`, how to resolve it. */
export function formatErpRefusalText(job: Job, isBuyer: boolean): NotificationText {
  const nextStep = isBuyer
    ? "If the change is still wanted, agree it with the supplier and make it in the ERP by hand. Then close the order here at what it came to, which frees the rest of its budget."
    : "The buyers have been told.";
  const consequence =
    "Its budget stays committed, and its supplier has not been told of any change.";
  return [
    "The ERP refused a change",
    `${listErpRefusals(job).join(" ")} ${consequence} ${nextStep}`,
  ];
}
