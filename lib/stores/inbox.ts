// Each job's user inputs, in the order in which they apply. Only the API writes the inbox.
import { toCanonicalJson } from "../../contracts/digest.ts";
import type { JobInput } from "../../contracts/job/inputs.ts";
import { InputV1 } from "../../contracts/storage/format-1/inbox.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { decodeRowBody, encodeRowBody } from "./row-body.ts";
import { IS_NEW, putRow, queryAllRows, removeAttribute } from "./table.ts";

const storedInput = defineStoredType("inbox entry", InputV1).bindTo<JobInput>();

/** Every entry is in the `unread` index until the sweep has seen it in the job's history. */
const UNREAD = "yes";

/** Writes `input` at `seq`. Returns false if a concurrent writer took that sequence number. */
export async function appendInput(jobId: string, seq: number, input: JobInput): Promise<boolean> {
  const body = await encodeRowBody(toCanonicalJson(storedInput.write(input)), "inbox");
  const row = { format: storedInput.format, job: jobId, seq, at: input.at, ...body };
  return putRow("inbox", row, IS_NEW, { unread: UNREAD });
}

export async function readInbox(jobId: string, fromSeq = 0): Promise<JobInput[]> {
  const rows = await queryAllRows("inbox", jobId, { sort: [">=", fromSeq] });
  return Promise.all(
    rows.map(async (row) => storedInput.read(JSON.parse(await decodeRowBody(row)), row.format)),
  );
}

export interface InboxEntryKey {
  job: string;
  seq: number;
}

/** Lists the entries, of all jobs, that are still in the `unread` index. */
export async function listUnreadEntries(): Promise<InboxEntryKey[]> {
  const rows = await queryAllRows("inbox", UNREAD, { index: "unread" });
  return rows.map(({ job, seq }) => ({ job: String(job), seq: Number(seq) }));
}

/** Removes the entry from the `unread` index. */
export async function markEntryRead({ job, seq }: InboxEntryKey): Promise<void> {
  await removeAttribute("inbox", { job, seq }, "unread");
}
