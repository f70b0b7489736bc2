// The part of the job reducer that applies people's inputs (inbox entries).
import { type JobInput, pickRequestChanges } from "../../../contracts/job/inputs.ts";
import type { RequestInput } from "../../../contracts/purchasing/request.ts";
import { resetTaskState } from "../../governance/task-state.ts";
import { normalizeName } from "../../values/names.ts";
import type { QuoteResponse } from "../supplier/quotes.ts";
import { isBlocked, ORDER_UNCONFIRMED_CODE } from "./selectors.ts";
import { EMPTY_REVISION, type Job, SENT_BACK_QUESTION_ID } from "./state.ts";

/**
 * Resets the job to intake, under a new revision number if `isNew`. Manually entered quotes are
 * kept, as are supplier reports that are not `unverified`.
 */
const resetRevision = (job: Job, { isNew }: { isNew: boolean }): Job => ({
  ...job,
  ...EMPTY_REVISION,
  revision: job.revision + Number(isNew),
  draftsBeforeRecheck: isNew ? undefined : (job.drafts ?? job.draftsBeforeRecheck),
  earlierDrafts: isNew ? (job.drafts ?? job.earlierDrafts) : job.earlierDrafts,
  reports: job.reports.filter(({ standing: supplierStatus }) => supplierStatus !== "unverified"),
  quotes: job.quotes.filter(({ enteredBy }) => enteredBy),
  taskState: resetTaskState(job.taskState),
});

type EditInput = Extract<JobInput, { type: "edited" | "amended" }>;

/**
 * Returns the request with the changes in `input` applied. If `input.lines` replaces a free-text
 * request, the fields that intake extracted from the text are kept.
 */
function mergeRequestChanges({ ask, request }: Job, input: EditInput): RequestInput {
  const { text, ...explicitFields } = ask;
  const { neededBy, reason, lines: [firstLine] = [] } = request ?? {};
  const extractedFields = { neededBy, reason, costCentre: firstLine?.costCentre };
  const baseFields =
    text !== undefined && input.lines ? { ...extractedFields, ...explicitFields } : ask;
  const fields = Object.entries({ ...baseFields, ...pickRequestChanges(input) });
  return Object.fromEntries(fields.filter(([, value]) => value !== null));
}

const applyEdit = (job: Job, input: EditInput): Job => ({
  ...resetRevision(job, { isNew: true }),
  ask: mergeRequestChanges(job, input),
  // Answers refer to lines by index, so they are discarded when `lines` is replaced.
  answers: Object.fromEntries(
    Object.entries(job.answers).filter(([id]) => !input.lines || !/^(line|text)\b/.test(id)),
  ),
  editors: computeEditorsAfterEdit(job, input),
});

/** When the requester replaces `lines`, only the buyers whose quotes remain stay in `editors`. */
function computeEditorsAfterEdit(
  { requester, editors, quotes }: Job,
  { by, lines }: EditInput,
): string[] {
  const editorIds = by === requester && lines ? [] : [...editors, by];
  const quoteAuthorIds = quotes.flatMap(({ enteredBy }) => enteredBy ?? []);
  return [...new Set([...editorIds, ...quoteAuthorIds])].filter((id) => id !== requester);
}

/** Returns the job's quotes with `response` in place of any earlier one from the same supplier. */
export const upsertQuote = ({ quotes }: Job, response: QuoteResponse): QuoteResponse[] => [
  ...quotes.filter(({ supplier }) => normalizeName(supplier) !== normalizeName(response.supplier)),
  response,
];

/** Makes the job active again, even if it had finished. */
const reopenJob = (job: Job): Job => ({
  ...job,
  finished: undefined,
  ending: undefined,
  changes: [],
  taskState: resetTaskState(job.taskState),
});

function captureRevision(job: Job): Job["previousRevision"] {
  const revisionKeys = [
    ...Object.keys(EMPTY_REVISION),
    "ask",
    "answers",
    "editors",
  ] as (keyof Job)[];
  return Object.fromEntries(revisionKeys.map((key) => [key, job[key]])) as Job["previousRevision"] &
    object;
}

/** Whether an approval or a buyer review of the current revision may be in flight. */
const isOpenToDecision = ({ budget, verdict }: Job): boolean =>
  budget !== undefined && verdict?.outcome !== "block";

const restartApprovalWait = ({ at }: JobInput): Partial<Job> => ({
  askedAt: at,
  stage: "asked",
  hold: undefined,
});

function applyInputChanges(job: Job, input: JobInput): Job {
  switch (input.type) {
    case "submitted":
      return job;
    case "approved":
      return {
        ...job,
        signatures: [...job.signatures, input],
        ...restartApprovalWait(input),
      };
    case "rejected":
    case "cancelled":
      return { ...reopenJob(job), ending: input, questions: [], hold: undefined };
    case "closed":
      return {
        ...(job.finished ? { ...reopenJob(job), previousRevision: captureRevision(job) } : job),
        pendingClosures: [...job.pendingClosures, input],
      };
    case "amended":
      return applyEdit(
        {
          ...reopenJob(job),
          previousRevision: captureRevision(job),
          editors: [],
          bundle: input.bundle,
          reports: [],
        },
        input,
      );
    case "sent-back":
      return {
        ...job,
        signatures: [],
        hold: undefined,
        questions: [
          {
            id: SENT_BACK_QUESTION_ID,
            text: input.comment ?? "Please look at this request again.",
          },
        ],
      };
    case "edited":
      return applyEdit(job, input);
    case "quote-entered": {
      const { supplier, quote, by } = input;
      return {
        ...resetRevision(job, { isNew: true }),
        request: job.request,
        quotes: upsertQuote(job, { supplier, quote, enteredBy: by }),
        editors: [...job.editors, by],
      };
    }
    // The revision is incremented so that a second buyer's late approval is rejected as stale and
    // is never mistaken for a signature.
    case "vetted":
      return {
        ...job,
        revision: job.revision + 1,
        isBuyerReviewed: true,
        unconfirmedAgents: [],
        ...restartApprovalWait(input),
      };
    case "reassigned": {
      const { step, role, to, by } = input;
      // A draft that was blocked for lack of a signer has no funds reserved, so it is judged again.
      const verdictReset = isBlocked(job) && {
        verdict: undefined,
        budget: undefined,
        taskState: resetTaskState(job.taskState),
      };
      const handovers = [...job.handovers, { step, role, to, by }];
      return { ...job, ...verdictReset, ...restartApprovalWait(input), handovers };
    }
    case "hit-cleared":
    case "supplier-described":
      return {
        ...resetRevision(job, { isNew: isOpenToDecision(job) }),
        request: job.request,
        quotes: job.quotes,
        reports: job.reports.filter(({ supplier }) => supplier !== input.supplier),
      };
    case "answered":
      return {
        ...resetRevision(job, { isNew: job.drafts !== undefined }),
        answers: { ...job.answers, ...input.answers },
      };
    case "rechecked":
      return {
        ...resetRevision(job, { isNew: isOpenToDecision(job) }),
        bundle: input.bundle,
        reports: [],
      };
    case "resumed":
      return {
        ...job,
        unconfirmedAgents: job.hold?.code === ORDER_UNCONFIRMED_CODE ? [] : job.unconfirmedAgents,
        hold: undefined,
        taskState: resetTaskState(job.taskState, input.limits),
      };
  }
}

/** Returns the state of `job` after `input`, which is also appended to `job.inputs`. */
export const applyInput = (job: Job, input: JobInput): Job => ({
  ...applyInputChanges(job, input),
  inputs: [...job.inputs, input],
});
