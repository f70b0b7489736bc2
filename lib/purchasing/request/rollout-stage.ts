import { getRolloutStage, type RolloutStage } from "../../../contracts/governance/rollout.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { getPeopleById } from "../approval/approval-chain.ts";
import { getWorkspaceIndex } from "../workspace/workspace-index.ts";
import type { Job } from "./state.ts";

/** Lists the cost centres of the request's lines or, before intake, the most likely ones. */
function listCostCentres({ request, ask, requester }: Job, workspace: Workspace): string[] {
  if (request) return request.lines.map(({ costCentre }) => costCentre);
  const defaultCostCentre = ask.costCentre ?? getPeopleById(workspace).get(requester)?.costCentre;
  return (ask.lines ?? [{ costCentre: undefined }])
    .flatMap(({ costCentre = defaultCostCentre }) => costCentre ?? [])
    .map((name) => getWorkspaceIndex(workspace).resolveCostCentre(name));
}

export const getJobRolloutStage = (job: Job, workspace: Workspace): RolloutStage =>
  getRolloutStage(listCostCentres(job, workspace), workspace.settings.rollout);

/**
 * Whether the job is only drafted, with no mail, reservation or order. The result is fixed once the
 * budget step has run.
 */
export const isInShadow = (job: Job, workspace: Workspace): boolean =>
  job.budget
    ? job.isShadow
    : job.orders.length === 0 && getJobRolloutStage(job, workspace) === "shadow";
