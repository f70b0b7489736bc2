// The delivery status of each job's notifications. Only the approvals role writes it.
import * as z from "zod";
import { DeliveryV1 } from "../../contracts/storage/format-1/approvals.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { isNewOr, putRow, queryAllRows } from "./table.ts";

/** A Slack message with buttons, which is updated once someone decides. */
export const PostedSlackMessage = z.object({
  channel: z.string(),
  ts: z.string(),
  /** A short description of the message's subject. */
  about: z.string(),
  /** The number of the job's inputs that the message reflects. */
  heard: z.int(),
});
export type PostedSlackMessage = z.infer<typeof PostedSlackMessage>;

export const Delivery = z.object({
  /** The deduplication key: it identifies the notification, the channel and the recipient. */
  notice: z.string(),
  person: z.string(),
  channel: z.string(),
  at: z.string(),
  /** Only `failed` is retried. `skipped` is not an error: the person may not use that channel. */
  status: z.enum(["sent", "failed", "skipped"]),
  /** Why the delivery failed or was skipped. */
  error: z.string().optional(),
  /** The earliest time for a retry, as requested by the channel. */
  retryAt: z.string().optional(),
  posted: PostedSlackMessage.optional(),
});
export type Delivery = z.infer<typeof Delivery>;

/** The result of one delivery attempt. */
export type DeliveryOutcome = Omit<Delivery, "notice" | "person" | "channel" | "at">;

const storedDelivery = defineStoredType("delivery", DeliveryV1).bindTo<Delivery>();

export const readDeliveries = async (jobId: string): Promise<Delivery[]> =>
  (await queryAllRows("deliveries", jobId)).map((row) => storedDelivery.fromRow(row));

/** Stores `delivery`. An existing row is replaced only if its status is `failed`. */
export async function recordDelivery(jobId: string, delivery: Delivery): Promise<void> {
  const row = { job: jobId, ...storedDelivery.toRow(delivery) };
  await putRow("deliveries", row, isNewOr("status", "=", "failed"));
}
