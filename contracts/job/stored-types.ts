// The stored types whose digests are computed outside the stores. Each store defines its others.
import type { ApprovalPayload, DraftOrder } from "../purchasing/draft.ts";
import { DraftOrderV1, SealV1 } from "../storage/format-1/drafts.ts";
import { HistoryRecordV1 } from "../storage/format-1/history.ts";
import { ListedPartiesV1 } from "../storage/format-1/lists.ts";
import { defineStoredType } from "../storage/stored-type.ts";
import type { ListedParty } from "../workspace/lists.ts";
import type { HistoryRecord } from "./events.ts";

export const storedHistoryRecord = defineStoredType(
  "history record",
  HistoryRecordV1,
).bindTo<HistoryRecord>();

/** An approval payload contains the digest of each draft. */
export const storedDraft = defineStoredType("draft", DraftOrderV1).bindTo<DraftOrder>();

/** An approval contains the digest of an approval payload. */
export const storedApprovalPayload = defineStoredType("seal", SealV1).bindTo<ApprovalPayload>();

/** A clearance contains a digest that covers the list entries of its hit. */
export const storedListedParties = defineStoredType("sanctions list", ListedPartiesV1).bindTo<
  ListedParty[]
>();
