// Format 1 of job summaries. Frozen.
import * as z from "zod";
import { ApprovalStepV1 } from "./drafts.ts";
import { LimitNameV1 } from "./governance.ts";
import {
  number,
  numbersByKey,
  optionalNumber,
  optionalString,
  optionalTrue,
  string,
  strings,
} from "./primitives.ts";
import { RolloutStageV1 } from "./workspace.ts";

export const JobOutcomeV1 = z.lazy(() => z.enum(["ordered", "rejected", "cancelled", "shadow"]));

export const MeasuresV1 = z.lazy(() =>
  z.object({
    bundle: string,
    costCentres: strings,
    stage: RolloutStageV1,
    draftMs: optionalNumber,
    finished: z.object({ at: string, as: JobOutcomeV1 }).optional(),
    edited: optionalTrue,
    strayed: optionalTrue,
    tokens: optionalNumber,
    microdollars: numbersByKey.optional(),
    depth: number,
    limits: z.array(LimitNameV1).optional(),
  }),
);

export const ChainV1 = z.lazy(() =>
  z.object({
    requester: optionalString,
    day: string,
    steps: z.array(ApprovalStepV1.unwrap().extend({ handedTo: optionalString })),
    signedBy: strings,
    editors: strings,
    stage: z.enum(["asked", "reminded", "escalated"]),
  }),
);

export const SummaryV1 = z.lazy(() =>
  z.object({
    id: string,
    records: number,
    read: number,
    requester: string,
    submittedAt: string,
    day: string,
    title: string,
    status: z.enum([
      "working",
      "needs-input",
      "awaiting-approval",
      "held",
      "stopped",
      "ordered",
      "rejected",
      "cancelled",
    ]),
    reason: optionalString,
    revision: number,
    baseNet: optionalString,
    drafts: z.array(z.object({ supplier: string, baseNet: string, goods: string })),
    lines: z.array(
      z.tuple([string, string, string, string, z.enum(["asked", "placed", "closed"])]),
    ),
    chain: ChainV1.optional(),
    queue: optionalString,
    wakeOn: z.enum(["time", "switch"]).optional(),
    wakeAt: optionalString,
    measures: MeasuresV1,
    finishedOn: optionalString,
  }),
);
