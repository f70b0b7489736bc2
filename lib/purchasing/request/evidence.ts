// Builds an order's audit evidence from the job history, so that an auditor can rebuild and compare
// it. It selects events without running the reducer, so changes to the reducer do not invalidate
// earlier downloads.
import type * as z from "zod";
import { toCanonicalJson } from "../../../contracts/digest.ts";
import type { AuditExport } from "../../../contracts/job/audit.ts";
import type { Attachment } from "../../../contracts/job/inputs.ts";
import { storedApprovalPayload, storedHistoryRecord } from "../../../contracts/job/stored-types.ts";
import { formatOrderSubject } from "../../../contracts/purchasing/order.ts";
import type { JobEventV1 } from "../../../contracts/storage/format-1/history.ts";
import { buildVerdict } from "../approval/verdict.ts";
import { buildApprovalPayload } from "./selectors.ts";

export const HISTORY_FILE = "history.json";
export const ORDER_FILE = "order.json";

/** An event in any stored format. Parts are never upcast, so their bytes never change. */
type JobEvent = z.output<typeof JobEventV1>;
type EventByType<Type> = Extract<JobEvent, { type: Type }>;

const filterEvents = <Type extends JobEvent["type"]>(
  events: JobEvent[],
  ...types: Type[]
): EventByType<Type>[] =>
  events.filter((event): event is EventByType<Type> => types.includes(event.type as Type));

export interface Evidence {
  /** JSON text, by file name. */
  parts: Record<string, string>;
  /** The file that the request was read from. Its storage key ends with its SHA-256 digest. */
  original?: Attachment & { path: string };
  /** Whether every approval step was signed for exactly this draft. */
  isSigned: boolean;
}

/** Serializes `value` as indented JSON with a canonical key order. */
export const serializeJsonFile = (value: unknown): string =>
  `${JSON.stringify(JSON.parse(toCanonicalJson(value)), null, 2)}\n`;

/** `name` comes from the sender, so it is sanitized to prevent path traversal on extraction. */
const buildOriginalFilePath = (name: string): string =>
  `original/${name.replaceAll(/[^\p{L}\p{N}.-]+|^\./gu, "_")}`;

/**
 * Builds the evidence for the revision that order `number` was last placed or amended from. Returns
 * `undefined` if the history lacks that order or its events.
 */
export function buildEvidence({ job, records }: AuditExport, number: string): Evidence | undefined {
  const events = records.flatMap((record) => record.events) as JobEvent[];
  const order = filterEvents(events, "placed", "changed").findLast(
    (event) => event.order?.number === number,
  )?.order;
  if (!order) return undefined;
  const { revision } = order;
  const signatures = filterEvents(events, "approved").filter(
    (event) => event.revision === revision,
  );
  const precedingEvents = events.slice(0, events.indexOf(signatures.at(-1) as JobEvent));
  const findLastEvent = <Type extends JobEvent["type"]>(
    type: Type,
  ): EventByType<Type> | undefined => filterEvents(precedingEvents, type).at(-1);
  const [submittedEvent, draftedEvent, judgedEvent, budgetedEvent] = [
    findLastEvent("submitted"),
    findLastEvent("drafted"),
    findLastEvent("judged"),
    findLastEvent("budgeted"),
  ];
  if (!submittedEvent || !draftedEvent || !judgedEvent || !budgetedEvent) return undefined;

  const { drafts, quotes = [] } = draftedEvent;
  const { steps, baseNet, screening, rules } = judgedEvent;
  const verdict = buildVerdict([...judgedEvent.verdict.findings, ...budgetedEvent.findings]);
  const draftedRecord = records.find((record) => record.events.includes(draftedEvent));
  const upcastDrafts = storedHistoryRecord
    .readVerified(draftedRecord, draftedRecord?.format)
    .events.findLast((event) => event.type === "drafted")?.drafts;
  const approvalPayload = buildApprovalPayload({
    id: job,
    revision,
    drafts: upcastDrafts,
    steps,
    verdict,
  });
  const approvalDigest = storedApprovalPayload.computeStableDigest(approvalPayload);
  const signedSteps = signatures
    .filter((signature) => signature.seal === approvalDigest)
    .flatMap((signature) => signature.steps);
  const parts = {
    [ORDER_FILE]: order,
    "request.json": {
      submitted: submittedEvent,
      changes: filterEvents(precedingEvents, "answered", "edited", "amended"),
      understood: findLastEvent("understood")?.request,
    },
    "quotes.json": quotes,
    "draft.json": drafts.find((draft) => formatOrderSubject(draft) === formatOrderSubject(order)),
    "verdict.json": { ...verdict, baseNet, budget: budgetedEvent.lines },
    "screening.json": {
      ...screening,
      research: filterEvents(precedingEvents, "researched").findLast(
        ({ report }) => report.supplier === order.supplier,
      )?.report,
      vetted: filterEvents(precedingEvents, "vetted"),
    },
    "rules.json": rules,
    "signatures.json": {
      steps,
      seal: storedApprovalPayload.toOldestFormat(approvalPayload).stored,
      signatures,
      reassigned: filterEvents(
        precedingEvents.slice(precedingEvents.indexOf(draftedEvent)),
        "reassigned",
      ),
    },
  };
  return {
    parts: Object.fromEntries(
      Object.entries(parts).map(([name, part]) => [name, serializeJsonFile(part)]),
    ),
    original: submittedEvent.file && {
      ...submittedEvent.file,
      path: buildOriginalFilePath(submittedEvent.file.name),
    },
    isSigned: steps.every((_, index) => signedSteps.includes(index + 1)),
  };
}
