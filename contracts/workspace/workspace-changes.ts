// Workspace changes: the request bodies, the log entries and the views.
import * as z from "zod";
import { createTextSchema, Digest, IsoDate, Name, Timestamp } from "../values.ts";
import type { Canary } from "./canary.ts";

/** A sequence number in the workspace log, which identifies a version or a change. */
export const EntryNumber = z.coerce.number("must be a version's number").int().min(1).max(1e12);

/** The author recorded for a version that `cdk deploy` or `countersign start` published. */
export const DEPLOYMENT_AUTHOR = "deployment";

/** The caller's absence. `from` defaults to today. An empty body ends the absence. */
export const Absence = z.strictObject({
  deputy: Name.optional(),
  from: IsoDate.optional(),
  until: IsoDate.optional(),
});

export const ReasonBody = z.strictObject({ reason: createTextSchema(1000).optional() });
export const RestoreBody = ReasonBody.extend({ base: EntryNumber.optional() });

const FileChangeCounts = z.object({
  file: z.string(),
  added: z.int(),
  changed: z.int(),
  removed: z.int(),
});
export type FileChangeCounts = z.infer<typeof FileChangeCounts>;

const RowDiff = z.object({
  kind: z.enum(["added", "changed", "removed"]),
  /** The name of the row or setting. */
  name: z.string(),
  fields: z.array(
    z.object({ field: z.string(), before: z.string().optional(), after: z.string().optional() }),
  ),
});
export type RowDiff = z.infer<typeof RowDiff>;

/** If `rows` is empty, only the file's order or comments differ. */
export const FileDiff = FileChangeCounts.extend({ rows: z.array(RowDiff) });
export type FileDiff = z.infer<typeof FileDiff>;

/** Options for publishing a change. A proposal stores them until it is signed. */
export const PublishOptions = z.object({
  /** Publishes as a canary, for this percentage of jobs. */
  share: z.int().optional(),
  /** The canary whose change this publication applies to all jobs. */
  promotes: z.int().optional(),
  /** The version whose change this publication reverts. */
  undoes: z.int().optional(),
  /** From the publisher's report: when `verify` passed, and the digest of the models that it tested. */
  verified: z.object({ at: Timestamp, models: Digest }).optional(),
});
export type PublishOptions = z.infer<typeof PublishOptions>;

/** A publication, proposal or rejection of a workspace change. */
export const WorkspaceEvent = PublishOptions.extend({
  seq: z.int(),
  kind: z.enum(["published", "proposed", "declined"]),
  /** The author of the change. */
  by: z.string(),
  at: Timestamp,
  reason: z.string(),
  files: z.array(FileChangeCounts),
  /** The proposal that this event resolves. `decidedBy` resolved it, with `comment`. */
  change: z.int().optional(),
  decidedBy: z.string().optional(),
  comment: z.string().optional(),
});
export type WorkspaceEvent = z.infer<typeof WorkspaceEvent>;

/** A row of the log. Each row includes the resulting state, so the last one has the current state. */
export interface WorkspaceLogEntry extends WorkspaceEvent {
  version: number;
  /** The id of the active workspace snapshot. */
  bundle: string;
  /** The proposals that await a second person's signature. */
  pending: number[];
  /** The last version that came from a deployment. */
  deployed: number;
  /** The version that a rollback would undo, or 0. */
  undoable: number;
  canary?: Canary;
  /** For a publication: the model and prompt pairings that it allows jobs to use. */
  pairings?: string[];
  /** For a publication: the id of the snapshot that it replaced. */
  replaced?: string;
  /** For a proposal: the id of the resulting snapshot. For a deployment: that of its directory. */
  proposed?: string;
  /** For a proposal: the proposer's email address. */
  email?: string;
}

export const ChangeResult = z.object({
  status: z.enum(["unchanged", "published", "pending", "declined"]),
  /** The active version. */
  version: z.int(),
  /** The id of a change that needs a second person. `signers` lists who may sign it. */
  change: z.string().optional(),
  signers: z.array(z.string()).optional(),
  /** The change's effect on a canary, once the change is active. */
  canary: z.object({ share: z.int(), effect: z.enum(["starts", "continues", "ends"]) }).optional(),
  /** Only in a preview: the agents whose new model or prompt still needs a passing `verify`. */
  unverified: z.array(z.string()).optional(),
  differences: z.array(FileDiff),
});
export type ChangeResult = z.infer<typeof ChangeResult>;

export const ChangeView = WorkspaceEvent.pick({ by: true, at: true, reason: true }).extend({
  ...PublishOptions.shape,
  change: z.string(),
  status: ChangeResult.shape.status.exclude(["unchanged"]),
  signers: z.array(z.string()),
  differences: z.array(FileDiff),
  /** The reason that the change can no longer be signed. */
  obstacle: z.string().optional(),
  /** The event that published or declined the change. */
  ending: WorkspaceEvent.optional(),
});
export type ChangeView = z.infer<typeof ChangeView>;

/** The workspace's files as text, by file name. */
export const WorkspaceExport = z.object({
  version: z.int(),
  files: z.record(z.string(), z.string()),
  /** Sanctions lists in their publishers' formats, which are not stored as files. */
  omitted: z.array(z.string()),
});
export type WorkspaceExport = z.infer<typeof WorkspaceExport>;
