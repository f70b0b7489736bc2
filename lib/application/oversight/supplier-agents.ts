// Lists supplier agents with their track records, and lets an owner stop or restore each one.
import { HttpError } from "../../../contracts/api/http-error.ts";
import type { SupplierAgentView, SwitchView } from "../../../contracts/api/views.ts";
import { parseInput } from "../../../contracts/invalid-input.ts";
import { SwitchBody } from "../../../contracts/job/inputs.ts";
import { getSupplierSwitchTarget } from "../../../contracts/workspace/supplier-agents.ts";
import { canViewAllJobs, requireRole } from "../../purchasing/request/permissions.ts";
import {
  buildTrackRecordKey,
  getRestoreTime,
  isDelisted,
  TrackRecord,
} from "../../purchasing/supplier/track-record.ts";
import { openLedgers } from "../../stores/ledgers.ts";
import { readSwitches, setSwitch } from "../../stores/switches.ts";
import type { Caller } from "../caller.ts";
import { updateSwitch } from "./switches.ts";

export async function listSupplierAgents({
  person,
  workspace,
}: Caller): Promise<SupplierAgentView[]> {
  if (!canViewAllJobs(person)) throw new HttpError(403, "Suppliers' agents are not yours to see.");
  const [ledgers, switches] = [openLedgers(), await readSwitches()];
  const views = workspace.suppliers
    .filter(({ agent }) => agent)
    .map(async ({ id, name, agent = "" }): Promise<SupplierAgentView> => {
      const trackRecord = await ledgers.read(buildTrackRecordKey(id), TrackRecord);
      const listingStatus = isDelisted(trackRecord, getRestoreTime(id, switches))
        ? "de-listed"
        : "listed";
      const status = switches[getSupplierSwitchTarget(id)]?.stopped ? "stopped" : listingStatus;
      const { asked, valid } = trackRecord;
      return { supplier: id, supplierName: name, address: agent, status, asked, valid };
    });
  return Promise.all(views);
}

/** Stops or releases a supplier's agent. Releasing it also restores a de-listed agent. */
export async function setSupplierAgentSwitch(
  caller: Caller,
  supplier: string,
  body: unknown,
): Promise<SupplierAgentView> {
  const { person, now, workspace } = caller;
  requireRole(person, "owner", "stop or restore a supplier's agent");
  if (!workspace.suppliers.some(({ id, agent }) => id === supplier && agent))
    throw new HttpError(404, "No supplier with that id has an agent.");
  const { stopped, reason = "" } = parseInput(SwitchBody, body, "The body");
  await setSwitch(getSupplierSwitchTarget(supplier), { stopped, reason, by: person.id, at: now });
  const views = await listSupplierAgents(caller);
  return views.find((view) => view.supplier === supplier) as SupplierAgentView;
}

/** Sets any switch by `target`, including a supplier agent's, whose alert names it by target. */
export async function setSwitchByTarget(
  caller: Caller,
  target: string,
  body: unknown,
): Promise<SwitchView> {
  const supplier = caller.workspace.suppliers.find(
    ({ id, agent }) => agent && getSupplierSwitchTarget(id) === target,
  );
  if (!supplier) return updateSwitch(caller, target, body);
  const { status } = await setSupplierAgentSwitch(caller, supplier.id, body);
  return { target, stopped: status === "stopped" };
}
