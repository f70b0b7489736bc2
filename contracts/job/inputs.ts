// User input to a job: the request bodies, and the inbox entries that they are stored as.
import * as z from "zod";
import { Quote, QuoteItem } from "../agents/quote.ts";
import { RaisedLimits } from "../governance/limits.ts";
import { StepReassignment } from "../purchasing/draft.ts";
import { CloseTask } from "../purchasing/order.ts";
import {
  Answers,
  createLineInputsSchema,
  createRequestInputSchema,
  MAX_CHECKED_LINES,
  MAX_LINES,
} from "../purchasing/request.ts";
import {
  createTextSchema,
  Digest,
  IsoDate,
  Name,
  NonNegativeDecimal,
  Timestamp,
} from "../values.ts";
import { Supplier } from "../workspace/tables.ts";

/** An empty comment, which a form sends, is normalized to `undefined`. */
const Comment = z
  .string()
  .trim()
  .max(2000, "can't be over 2000 characters")
  .transform((comment) => comment || undefined)
  .optional();

export const Submission = createRequestInputSchema(MAX_LINES);

/** The fields that an edit may change. An absent field is unchanged, and `null` clears it. */
const RequestChanges = z.strictObject({
  lines: createLineInputsSchema(MAX_LINES).optional(),
  neededBy: IsoDate.nullish(),
  reason: createTextSchema(2000).nullish(),
  singleSource: createTextSchema(2000).nullish(),
});
type RequestChanges = z.infer<typeof RequestChanges>;

/** Returns the editable fields that `edit` sets, including those set to `null`. */
export const pickRequestChanges = (edit: RequestChanges): RequestChanges =>
  Object.fromEntries(
    RequestChanges.keyof().options.flatMap((key) =>
      edit[key] === undefined ? [] : [[key, edit[key]]],
    ),
  );

export const Decision = z
  .strictObject({
    revision: z.int().min(1),
    decision: z.enum(["approve", "reject", "send-back", "edit"]),
    comment: Comment,
    ...RequestChanges.shape,
    /** 1-based. Required only to sign a second step of the same revision. */
    step: z.int().min(1).optional(),
    /** The approval digest that the person saw. If set, a draft that differs is not signed. */
    seal: Digest.optional(),
  })
  .superRefine((body, context) => {
    const [changedField] = Object.keys(pickRequestChanges(body));
    if ((body.decision === "edit") === (changedField !== undefined)) return;
    const message = "goes with an edit, and only with an edit";
    context.addIssue({ code: "custom", path: [changedField ?? "lines"], message });
  });
export type Decision = z.infer<typeof Decision>;

export const AnswersBody = z.strictObject({
  answers: Answers.refine((answers) => Object.keys(answers).length > 0, "can't be empty"),
});
export const CancelBody = z.strictObject({ comment: Comment });
export const AmendmentBody = z.strictObject({
  lines: createLineInputsSchema(MAX_LINES),
  comment: Comment,
});
/** A quote that a buyer enters manually. It replaces any other quote from `supplier`. */
export const ManualQuoteBody = Quote.extend({
  revision: z.int().min(1),
  /** A supplier's id or name. The supplier need not be on file. */
  supplier: Name,
  lines: z
    .array(z.strictObject({ item: QuoteItem, unitPrice: NonNegativeDecimal }))
    .min(1, "needs at least one line")
    .max(MAX_LINES),
  comment: Comment,
});
export type ManualQuoteBody = z.infer<typeof ManualQuoteBody>;
const RequiredComment = createTextSchema(2000);
export const ReassignmentBody = z.strictObject({
  revision: z.int().min(1),
  /** The step that the lead saw. If set, no other step is reassigned. */
  step: z.int().min(1).optional(),
  to: Name,
  comment: RequiredComment,
});
export type ReassignmentBody = z.infer<typeof ReassignmentBody>;
/** `hit` is a `key` from the request's `screening`. */
export const ClearanceBody = z.strictObject({ hit: Digest, comment: RequiredComment });
export type ClearanceBody = z.infer<typeof ClearanceBody>;
/** `details` has no name: the draft's is used, so the name that is checked is the one that is saved. */
export const SupplierDetailsBody = z.strictObject({
  supplier: Name,
  details: Supplier.pick({
    id: true,
    country: true,
    currency: true,
    email: true,
    vatNumber: true,
    lei: true,
    website: true,
  }).required({ country: true }),
});
export type SupplierDetailsBody = z.infer<typeof SupplierDetailsBody>;
export const SaveSupplierBody = z.strictObject({
  supplier: Name,
  seal: Digest,
  comment: createTextSchema(1000),
});
export const CloseOrderBody = z.strictObject({ net: NonNegativeDecimal });
export const ResumeBody = z.strictObject({ limits: RaisedLimits.default({}), comment: Comment });
export const SwitchBody = z.strictObject({ stopped: z.boolean(), reason: Comment });

const authorFields = { by: Name, at: Timestamp };
const decisionFields = { ...authorFields, revision: z.int(), comment: z.string().optional() };

export const Attachment = z.strictObject({ name: z.string(), key: z.string() });
export type Attachment = z.infer<typeof Attachment>;

export const SubmittedInput = z.strictObject({
  type: z.literal("submitted"),
  ...authorFields,
  /** The request as it was submitted. */
  ask: createRequestInputSchema(MAX_CHECKED_LINES),
  /** The unmodified file that the request was parsed from. */
  file: Attachment.optional(),
  /** The id of the workspace snapshot that the job runs on. */
  bundle: z.string(),
  /** The submission date, in the company's time zone. */
  day: IsoDate,
});
export type SubmittedInput = z.infer<typeof SubmittedInput>;

export const ApprovedInput = z.strictObject({
  type: z.literal("approved"),
  ...decisionFields,
  /** The digest of the `ApprovalPayload` that was signed. */
  seal: Digest,
  /** The 1-based steps signed. There are several if nobody else could have signed the next one. */
  steps: z.array(z.int()).min(1),
  /** The person for whom the signer acted as deputy. */
  for: Name.optional(),
  /** The lead who reassigned the first of `steps` to the signer. */
  reassignedBy: Name.optional(),
});
export type ApprovedInput = z.infer<typeof ApprovedInput>;

/** An entry of a job's inbox. Once the orchestrator reads it, it is also a history event. */
export const JobInput = z.discriminatedUnion("type", [
  SubmittedInput,
  ApprovedInput,
  z.strictObject({ type: z.literal("rejected"), ...decisionFields }),
  z.strictObject({ type: z.literal("sent-back"), ...decisionFields }),
  z.strictObject({ type: z.literal("edited"), ...decisionFields, ...RequestChanges.shape }),
  z.strictObject({
    type: z.literal("quote-entered"),
    ...decisionFields,
    supplier: Name,
    quote: Quote,
  }),
  /** A buyer's review accepted these new `suppliers`. It is not an approval. */
  z.strictObject({ type: z.literal("vetted"), ...decisionFields, suppliers: z.array(Name) }),
  z.strictObject({ type: z.literal("reassigned"), ...decisionFields, ...StepReassignment.shape }),
  /** A hit was cleared as a false positive. The clearance in the workspace store is authoritative. */
  z.strictObject({
    type: z.literal("hit-cleared"),
    ...decisionFields,
    hit: Digest,
    supplier: Name,
  }),
  /** A buyer's details of a new supplier, for research to check and a second person to sign. */
  z.strictObject({
    type: z.literal("supplier-described"),
    ...decisionFields,
    supplier: Name,
    details: Supplier,
  }),
  z.strictObject({ type: z.literal("answered"), ...authorFields, answers: Answers }),
  z.strictObject({ type: z.literal("cancelled"), ...authorFields, comment: z.string().optional() }),
  /** New lines for an ordered request. Its orders remain valid until these lines are approved. */
  z.strictObject({
    type: z.literal("amended"),
    ...decisionFields,
    lines: createLineInputsSchema(MAX_LINES),
    bundle: z.string(),
  }),
  /** An order was received, at this final amount. */
  z.strictObject({
    type: z.literal("closed"),
    ...authorFields,
    number: z.string(),
    ...CloseTask.shape,
  }),
  /** Restarts the job from its request, on the newer workspace snapshot `bundle`. */
  z.strictObject({ type: z.literal("rechecked"), ...authorFields, bundle: z.string() }),
  /** Continues the job from its current state. */
  z.strictObject({
    type: z.literal("resumed"),
    ...authorFields,
    limits: RaisedLimits,
    comment: z.string().optional(),
  }),
]);
export type JobInput = z.infer<typeof JobInput>;
