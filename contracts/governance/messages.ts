// The payloads of the state machine, the approval queue and the event bus.
import * as z from "zod";

/** An inline `value`, or the S3 `key` that stores it. The key ends in the value's digest. */
export const PayloadRef = z.union([
  z.strictObject({ value: z.unknown() }),
  z.strictObject({ key: z.string() }),
]);
export type PayloadRef = z.infer<typeof PayloadRef>;

/** The total size of inline values. With the other fields, a state's payload stays under 32 KB. */
export const MAX_INLINE_PAYLOAD_BYTES = 26_000;
/** Tasks beyond this count are deferred to the next turn. */
export const MAX_TASKS_PER_TURN = 25;

/** The event of a worker's Lambda. `room` is the maximum size of an inline reply, in bytes. */
export const WorkerEvent = z.strictObject({
  agent: z.string(),
  envelope: PayloadRef,
  room: z.int(),
});
export type WorkerEvent = z.infer<typeof WorkerEvent>;

/** The output of the state machine's `Catch`, which replaces a worker's reply. */
export const CaughtError = z.object({ Error: z.string(), Cause: z.string().default("") });

/** The name of the only error for which the state machine retries a worker. */
export const RETRYABLE_ERROR_NAME = "Retryable";

/** The event of the Decide state: the execution's input, or its previous output after the tasks ran. */
export const Turn = z.object({
  job: z.string(),
  execution: z.int().min(1),
  turn: z.int().default(0),
  tasks: z.array(z.string()).default([]),
  /** One for each of `tasks`: a `WorkerEvent` in output, a `PayloadRef` or `CaughtError` in input. */
  items: z.array(z.unknown()).default([]),
  /** Replaces `items` when there is exactly one task. */
  item: z.unknown().optional(),
});
export type Turn = z.infer<typeof Turn>;

export type TurnAction = "delegate" | "wait" | "finish";

export interface NextTurn extends Turn {
  /** A `TurnAction`, or the agent's name if there is exactly one task. */
  next: string;
  items: WorkerEvent[];
  item?: WorkerEvent;
}

export const buildExecutionName = (jobId: string, execution: number): string =>
  `${jobId}-${execution}`;

/** `wait` comes from the state machine, `wake` from the API, and `finished` from the event bus. */
export const QueueMessage = z.union([
  z.strictObject({
    kind: z.literal("wait"),
    job: z.string(),
    execution: z.int(),
    turn: z.int(),
    token: z.string(),
  }),
  z.strictObject({ kind: z.literal("wake"), job: z.string() }),
  z
    .object({ "detail-type": z.literal("finished"), detail: z.object({ job: z.string() }) })
    .transform(({ detail }) => ({ kind: "finished" as const, job: detail.job })),
]);
export type QueueMessage = z.infer<typeof QueueMessage>;

/** The path to which Slack posts button clicks. */
export const SLACK_CLICKS_PATH = "/slack/clicks";
/** How many times the click queue delivers one message. */
export const MAX_CLICK_ATTEMPTS = 20;

export const EVENT_SOURCE = "countersign";

const messageFields = { code: z.string(), message: z.string() };

/**
 * The detail of a bus event whose detail-type is `alert`, `warning` or `finished`. An event that
 * concerns no single job has the path of a console `page` instead of `job`.
 */
export const BusEventDetail = z.union([
  z.strictObject({ job: z.string(), ...messageFields }),
  z.strictObject({ page: z.string().startsWith("/"), ...messageFields }),
]);
export type BusEventDetail = z.infer<typeof BusEventDetail>;
