import { agentRegistry } from "../../../contracts/agents/agent-registry.ts";
import { HttpError } from "../../../contracts/api/http-error.ts";
import type { SwitchView } from "../../../contracts/api/views.ts";
import { DECISION_TIERS } from "../../../contracts/governance/decision-tiers.ts";
import { parseInput } from "../../../contracts/invalid-input.ts";
import { SwitchBody } from "../../../contracts/job/inputs.ts";
import { listSwitchTargets } from "../../governance/switches.ts";
import { canViewAllJobs, requireRole } from "../../purchasing/request/permissions.ts";
import { listJobsHeldBy } from "../../stores/summaries.ts";
import { readSwitches, setSwitch } from "../../stores/switches.ts";
import type { Caller } from "../caller.ts";
import { wakeJobs } from "../requests/wake.ts";

export async function listSwitches({ person }: Caller): Promise<SwitchView[]> {
  if (!canViewAllJobs(person)) throw new HttpError(403, "The switches are not yours to see.");
  const positions = await readSwitches();
  return listSwitchTargets(agentRegistry).map((target) => ({
    target,
    stopped: false,
    ...positions[target],
  }));
}

/** Stops or releases `target`. Releasing it wakes the jobs that it held. */
export async function updateSwitch(
  { person, now }: Caller,
  target: string,
  body: unknown,
): Promise<SwitchView> {
  requireRole(person, DECISION_TIERS.emergency.role, "stop or release a switch");
  const targets = listSwitchTargets(agentRegistry);
  if (!targets.includes(target))
    throw new HttpError(404, `There is no such switch. These are: ${targets.join(", ")}.`);
  const { stopped, reason = "" } = parseInput(SwitchBody, body, "The body");
  const position = { stopped, reason, by: person.id, at: now };
  await setSwitch(target, position);
  if (!stopped) await wakeJobs(await listJobsHeldBy(target));
  return { target, ...position };
}
