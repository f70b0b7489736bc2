import { parseInput } from "../../../contracts/invalid-input.ts";
import { CloseOrderBody } from "../../../contracts/job/inputs.ts";
import { requestOrderClosure } from "../../purchasing/request/commands.ts";
import { requireRole } from "../../purchasing/request/permissions.ts";
import type { Job } from "../../purchasing/request/state.ts";
import type { Caller } from "../caller.ts";
import { executeCommand } from "../requests/requests.ts";
import { requireOrderEntry } from "./orders.ts";

/** Closes an order at its final amount, and returns the updated job. */
export async function closeOrder(caller: Caller, number: string, body: unknown): Promise<Job> {
  requireRole(caller.person, "buyer", "close an order");
  const { net } = parseInput(CloseOrderBody, body, "The body");
  const entry = await requireOrderEntry(number);
  return executeCommand(entry.order.request, (job) =>
    requestOrderClosure(job, caller.person, { number, net }, caller),
  );
}
