// The protocol between the orchestrator and a worker. It is independent of procurement.
import * as z from "zod";

const Count = z.int().nonnegative();

/** A task's resource budget, or its actual usage. An absent amount is zero. */
export const Usage = z.strictObject({
  tokens: Count.optional(),
  toolCalls: Count.optional(),
  a2aTasks: Count.optional(),
  microdollars: Count.optional(),
  milliseconds: Count.optional(),
});
export type Usage = z.infer<typeof Usage>;
export type Resource = keyof Usage;

export const RefusalCode = z.enum([
  /** The envelope or the input fails its schema. */
  "bad-input",
  "unsupported-version",
  /** The person in `onBehalfOf` lacks the required right. */
  "forbidden",
  /** The worker's own checks determined that the task must not be performed. */
  "declined",
  /** A dependency rejected the call. The same task may be retried once the cause is fixed. */
  "turned-down",
  /** The worker attempted a call outside its scope, and was stopped. */
  "contained",
  /** The worker exhausted its task budget without a result. */
  "limit-reached",
  /** Rules are insufficient: retry with the task budget in `needs`. */
  "needs-budget",
  /** An external result is pending: retry at `until`, with the worker's `memo`. */
  "not-yet",
  /** The worker can't perform the task as specified. */
  "handed-back",
  /** The worker refers the task to the agent in `to`. */
  "referred",
  "dependency-down",
  "switched-off",
  "cancelled",
  "expired",
]);
export type RefusalCode = z.infer<typeof RefusalCode>;

export const FailureCode = z.enum(["error", "timeout", "invalid-reply", "throttled", "lost"]);
export type FailureCode = z.infer<typeof FailureCode>;

const Message = z.string().max(2000);
const Label = z.string().max(200);

/** Opaque state for resuming an external operation. Only the worker that wrote it reads it. */
export const ResumeState = z.string().max(1000);

export const FailedAttempt = z.strictObject({
  code: z.union([RefusalCode, FailureCode]),
  message: Message,
});
export type FailedAttempt = z.infer<typeof FailedAttempt>;

/** An agent's out-of-scope tool call, and the response to it. */
export const Incident = z.strictObject({
  tool: Label,
  response: z.enum(["warn", "constrain", "stop"]),
});
export type Incident = z.infer<typeof Incident>;

export const ENVELOPE_VERSION = 1;

/** The message that delegates a task. It contains no credentials and no transcript. */
export const Envelope = z.strictObject({
  version: z.literal(ENVELOPE_VERSION),
  job: z.string(),
  task: z.string(),
  type: z.string(),
  schemaVersion: z.int(),
  goal: z.string(),
  constraints: z.strictObject({
    /** The id of the workspace snapshot that the job runs on. */
    bundle: z.string(),
    /** Whether `slice` was granted in response to a `needs-budget` refusal. */
    funded: z.boolean(),
    /** The agent's recent incidents, in any job. */
    incidents: z.array(Incident),
    /** How often each model-chosen call was made in this job, by the call's digest. */
    calls: z.record(z.string(), Count),
    /** Marks a cleanup task, which must run although the job is cancelled. */
    afterCancellation: z.literal(true).optional(),
  }),
  /** The task budget: the resources that this task may use. */
  slice: Usage,
  deadline: z.iso.datetime(),
  traceparent: z.string().regex(/^00-[\da-f]{32}-[\da-f]{16}-0[01]$/),
  onBehalfOf: z.strictObject({ person: z.string(), rights: z.array(z.string()) }),
  /** The delegation path, as agent names. */
  hops: z.array(z.string()).min(1),
  openBreakers: z.array(z.string()),
  tried: z.array(FailedAttempt),
  /** The resume state from the previous attempt at this task. */
  memo: ResumeState.optional(),
  input: z.unknown(),
});
export type Envelope = z.infer<typeof Envelope>;

/** What a worker did and used, regardless of the task's outcome. */
export const ExecutionReport = z.strictObject({
  usage: Usage,
  /** The digest of each model-chosen call. */
  calls: z.array(Label).max(1000),
  /** The dependencies that responded. `failed` lists those that did not. */
  reached: z.array(Label).max(100),
  failed: z.array(Label).max(100),
  incidents: z.array(Incident).max(100),
  /** The postconditions that the result violated, by each executor that contributed to it. */
  checks: z.record(Label, z.array(Label).max(100)).optional(),
  /** The resume state for the next attempt. */
  memo: ResumeState.optional(),
});
export type ExecutionReport = z.infer<typeof ExecutionReport>;

export const TaskOutcome = z.discriminatedUnion("outcome", [
  z.strictObject({ outcome: z.literal("result"), result: z.unknown() }),
  z.strictObject({ outcome: z.literal("partial"), result: z.unknown(), message: Message }),
  z.strictObject({
    outcome: z.literal("refusal"),
    code: RefusalCode,
    message: Message,
    needs: Usage.optional(),
    to: Label.optional(),
    until: z.iso.datetime().optional(),
  }),
  z.strictObject({ outcome: z.literal("failure"), code: FailureCode, message: Message }),
]);
export type TaskOutcome = z.infer<typeof TaskOutcome>;

/** A worker's reply: the task's outcome in `answer`, and its execution report in `account`. */
export const WorkerReply = z.strictObject({ answer: TaskOutcome, account: ExecutionReport });
export type WorkerReply = z.infer<typeof WorkerReply>;
