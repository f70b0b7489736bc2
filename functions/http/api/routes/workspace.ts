// The routes that read and change the workspace.
import type { HonoRequest } from "hono";
import * as z from "zod";
import { InvalidInputError, parseInput } from "../../../../contracts/invalid-input.ts";
import { CanaryComparison, CanaryShare } from "../../../../contracts/workspace/canary.ts";
import {
  Absence,
  ChangeResult,
  ChangeView,
  ReasonBody,
  RestoreBody,
  WorkspaceEvent,
  WorkspaceExport,
} from "../../../../contracts/workspace/workspace-changes.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import { compareCanary } from "../../../../lib/application/oversight/canary-comparison.ts";
import { setAbsence } from "../../../../lib/application/workspace/absence.ts";
import {
  previewEdit,
  proposeEdit,
  requireProposer,
} from "../../../../lib/application/workspace/changes.ts";
import {
  createRestoreEdit,
  createUploadEdit,
  type WorkspaceEdit,
  type WorkspaceUpload,
} from "../../../../lib/application/workspace/edits.ts";
import {
  decideChange,
  getChangeView,
  listPendingChanges,
} from "../../../../lib/application/workspace/pending-changes.ts";
import {
  createPromotionEdit,
  revertWorkspace,
} from "../../../../lib/application/workspace/rollback.ts";
import { parsePassingReport } from "../../../../lib/application/workspace/verification.ts";
import {
  downloadWorkspace,
  listWorkspaceHistory,
} from "../../../../lib/application/workspace/versions.ts";
import {
  FORM_MEDIA_TYPE,
  readBodyBytes,
  readFormFields,
  readJsonBody,
  XLSX_MEDIA_TYPE,
} from "../bodies.ts";
import {
  createListSchema,
  createPageSchema,
  defineRoute,
  PAGINATION_QUERY,
  type Route,
} from "../route.ts";

const PREVIEW_QUERY = { preview: "`true` answers what would happen, and stores nothing." };
const UPLOAD_QUERY = {
  reason: "Why, for the history.",
  canary: "Publishes it for this percentage of new requests, from 1 to 99.",
  ...PREVIEW_QUERY,
};

const EditQuery = z.object({
  preview: z.stringbool("must be true or false").optional(),
  reason: z.string().optional(),
});
const UploadQuery = z.object({ canary: CanaryShare.optional() });

const FilesForm = z
  .record(z.string(), z.union([z.file(), z.string()], "must be sent once"))
  .describe(
    "Each file under its name in the workspace. `base:NAME` is the version that it is based on. " +
      "`verification` is the report of `countersign verify --json`, for a new model or prompt.",
  );

const proposalResponse = {
  responseSchema: ChangeResult,
  isAccepted: ({ change }: ChangeResult): boolean => change !== undefined,
};

async function submitEdit(
  caller: Caller,
  request: HonoRequest,
  createEdit: () => Promise<WorkspaceEdit> | WorkspaceEdit,
  reason?: string,
): Promise<ChangeResult> {
  requireProposer(caller.person);
  const query = parseInput(EditQuery, request.query(), "The query");
  return query.preview
    ? previewEdit(caller, await createEdit())
    : proposeEdit(caller, await createEdit(), reason ?? query.reason);
}

/** Creates an edit from `files`, with the canary share and the verification report as its terms. */
async function createEditWithTerms(
  request: HonoRequest,
  files: WorkspaceUpload[],
  report?: string,
): Promise<WorkspaceEdit> {
  const { canary: share } = parseInput(UploadQuery, request.query(), "The query");
  const verified = report === undefined ? undefined : parsePassingReport(report);
  return { ...(await createUploadEdit(files)), terms: { share, verified } };
}

async function readFormEdit(request: HonoRequest): Promise<WorkspaceEdit> {
  const { verification, ...fields } = parseInput(
    FilesForm,
    await readFormFields(request),
    "The form",
  );
  const uploads = Object.entries(fields).flatMap(([name, file]) =>
    typeof file === "string"
      ? []
      : [{ name, file, base: fields[`base:${name}`] as string | undefined }],
  );
  if (uploads.length === 0) throw new InvalidInputError("The form has no file.");
  return createEditWithTerms(
    request,
    await Promise.all(
      uploads.map(async ({ file, ...metadata }) => ({ ...metadata, bytes: await file.bytes() })),
    ),
    typeof verification === "object" ? await verification.text() : verification,
  );
}

const defineDecisionRoute = (
  name: string,
  kind: "published" | "declined",
  summary: string,
): Route =>
  defineRoute({
    method: "post",
    path: `/workspace/changes/:change/${name}`,
    summary,
    body: ReasonBody,
    responseSchema: ChangeResult,
    handleRequest: async (caller, request) =>
      decideChange(caller, request.param("change"), kind, await readJsonBody(request)),
  });

/** Keyed by operation id. */
export const workspaceRoutes: Record<string, Route> = {
  getWorkspace: defineRoute({
    method: "get",
    path: "/workspace",
    summary: "Read every file of the workspace in force",
    responseSchema: WorkspaceExport,
    handleRequest: downloadWorkspace,
  }),
  replaceFile: defineRoute({
    method: "put",
    path: "/workspace/:file",
    summary: "Replace one file of the workspace",
    query: UPLOAD_QUERY,
    headers: { "If-Match": "The version that the file is based on." },
    uploads: { "text/csv": z.file(), [XLSX_MEDIA_TYPE]: z.file(), "application/yaml": z.file() },
    ...proposalResponse,
    handleRequest: (caller, request) =>
      submitEdit(caller, request, async () => {
        const base = request.header("If-Match")?.replaceAll(/["*]/g, "") || undefined;
        const bytes = await readBodyBytes(request);
        return createEditWithTerms(request, [{ name: request.param("file"), bytes, base }]);
      }),
  }),
  replaceFiles: defineRoute({
    method: "post",
    path: "/workspace/changes",
    summary: "Replace several files of the workspace, as one change",
    query: UPLOAD_QUERY,
    uploads: { [FORM_MEDIA_TYPE]: FilesForm },
    ...proposalResponse,
    handleRequest: (caller, request) => submitEdit(caller, request, () => readFormEdit(request)),
  }),
  listChanges: defineRoute({
    method: "get",
    path: "/workspace/changes",
    summary: "List the changes that wait for a second person",
    responseSchema: createListSchema(WorkspaceEvent.extend({ change: z.string() })),
    handleRequest: async (caller) => ({
      items: (await listPendingChanges(caller)).map((item) => ({
        ...item,
        change: String(item.seq),
      })),
    }),
  }),
  getChange: defineRoute({
    method: "get",
    path: "/workspace/changes/:change",
    summary: "Read a change, with its difference and who may sign it",
    responseSchema: ChangeView,
    handleRequest: (caller, request) => getChangeView(caller, request.param("change")),
  }),
  approveChange: defineDecisionRoute(
    "approve",
    "published",
    "Sign a change, which puts it in force",
  ),
  declineChange: defineDecisionRoute(
    "decline",
    "declined",
    "Decline a change, or withdraw one's own",
  ),
  listVersions: defineRoute({
    method: "get",
    path: "/workspace/history",
    summary: "List versions, proposals and refusals, newest first",
    query: PAGINATION_QUERY,
    responseSchema: createPageSchema(WorkspaceEvent),
    handleRequest: (caller, request) => listWorkspaceHistory(caller, request.query("next")),
  }),
  restoreVersion: defineRoute({
    method: "post",
    path: "/workspace/versions/:version/restore",
    summary: "Put the workspace back as it was in a version",
    query: PREVIEW_QUERY,
    body: RestoreBody,
    ...proposalResponse,
    async handleRequest(caller, request) {
      const { base, reason } = parseInput(RestoreBody, await readJsonBody(request), "The body");
      return submitEdit(
        caller,
        request,
        () => createRestoreEdit(request.param("version"), base),
        reason,
      );
    },
  }),
  rollBack: defineRoute({
    method: "post",
    path: "/workspace/rollback",
    summary: "End the canary, or with none undo the last change to the workspace",
    query: PREVIEW_QUERY,
    body: RestoreBody,
    ...proposalResponse,
    async handleRequest(caller, request) {
      const { preview: isPreview } = parseInput(EditQuery, request.query(), "The query");
      return revertWorkspace(caller, await readJsonBody(request), isPreview);
    },
  }),
  getCanary: defineRoute({
    method: "get",
    path: "/workspace/canary",
    summary: "Compare the canary's requests with the rest",
    responseSchema: z.object({ running: CanaryComparison.nullable() }),
    handleRequest: async (caller) => ({ running: (await compareCanary(caller)) ?? null }),
  }),
  promoteCanary: defineRoute({
    method: "post",
    path: "/workspace/canary/:version/promote",
    summary: "Publish the canary's change for every request",
    query: PREVIEW_QUERY,
    body: ReasonBody,
    ...proposalResponse,
    async handleRequest(caller, request) {
      const { reason } = parseInput(ReasonBody, await readJsonBody(request), "The body");
      return submitEdit(
        caller,
        request,
        () => createPromotionEdit(request.param("version")),
        reason,
      );
    },
  }),
  setAbsence: defineRoute({
    method: "put",
    path: "/me/away",
    summary: "Mark oneself away with a deputy, or with an empty body back",
    body: Absence,
    responseSchema: ChangeResult,
    handleRequest: async (caller, request) => setAbsence(caller, await readJsonBody(request)),
  }),
};
