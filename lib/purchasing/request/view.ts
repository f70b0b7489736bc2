// Builds the representation of a job that the API and the CLI show.
import type { Challenge } from "../../../contracts/agents/contrarian.ts";
import type { DraftReport, RequestView } from "../../../contracts/api/views.ts";
import { storedApprovalPayload } from "../../../contracts/job/stored-types.ts";
import { listStepCandidates } from "../approval/approval-chain.ts";
import { listProposedSuppliers } from "./new-suppliers.ts";
import {
  buildApprovalPayload,
  buildJobTitle,
  type CurrentContext,
  getApprovalChain,
  getJobStatus,
  getStatusReason,
  isAwaitingSignature,
  listAgentsToConfirm,
  listCurrentSigners,
  listSuppliersToReview,
} from "./selectors.ts";
import type { Job } from "./state.ts";

function buildChallenge({ opinion, debate }: Job): Challenge {
  if (opinion?.outcome === "challenged" && debate?.rounds.length) return { ...opinion, debate };
  return opinion ?? { outcome: "not-challenged" };
}

/** Builds the job's report. `verdict` is `null` until it includes the budget findings. */
export function buildJobReport(job: Job, { workspace, today }: CurrentContext): DraftReport {
  const chain = { ...getApprovalChain(job), stage: "asked" as const };
  const approvers = job.steps.map((step, index) => {
    const signature = job.signatures.find(({ steps }) => steps.includes(index + 1));
    return {
      ...step,
      people: listStepCandidates(index, chain, workspace, today).map(({ person }) => person),
      signed: signature && {
        by: signature.by,
        for: signature.for,
        reassignedBy: signature.reassignedBy,
        at: signature.at,
        comment: signature.comment,
      },
    };
  });
  return {
    drafts: job.drafts ?? [],
    baseNet: job.baseNet ?? null,
    verdict: (job.budget && job.verdict) ?? null,
    challenge: job.budget ? buildChallenge(job) : null,
    approvers,
    questions: job.questions,
    budget: job.budget ?? [],
  };
}

export function buildRequestView(job: Job, context: CurrentContext): RequestView {
  const { tokens = 0, toolCalls = 0 } = job.taskState.used;
  return {
    id: job.id,
    title: buildJobTitle(job),
    status: getJobStatus(job),
    reason: getStatusReason(job, context.workspace) ?? null,
    hold: job.hold,
    revision: job.revision,
    requester: job.requester,
    submittedAt: job.submittedAt,
    waitingOn: listCurrentSigners(job, context).map(({ person }) => person),
    seal: isAwaitingSignature(job)
      ? storedApprovalPayload.computeStableDigest(buildApprovalPayload(job))
      : undefined,
    ...buildJobReport(job, context),
    suppliers: job.reports,
    toVet: listSuppliersToReview(job).map(({ supplier }) => supplier),
    toConfirm: listAgentsToConfirm(job),
    screening: job.screening,
    proposedSuppliers: listProposedSuppliers(job, context),
    quotes: job.comparison,
    orders: job.orders,
    usage: { tokens, toolCalls },
  };
}
