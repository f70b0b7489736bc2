// Every workspace edit is posted twice: to `/review` for a preview,
// then to `/publish` with a reason.
import { type Context, Hono } from "hono";
import * as z from "zod";
import { HttpError } from "../../../../contracts/api/http-error.ts";
import { InvalidInputError, parseInput } from "../../../../contracts/invalid-input.ts";
import { Digest } from "../../../../contracts/values.ts";
import { TABLE_NAMES, type TableName } from "../../../../contracts/workspace/tables.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import {
  previewEdit,
  proposeEdit,
  requireProposer,
} from "../../../../lib/application/workspace/changes.ts";
import {
  createRestoreEdit,
  createRowEdit,
  createUploadEdit,
  type WorkspaceEdit,
} from "../../../../lib/application/workspace/edits.ts";
import {
  createPromotionEdit,
  revertWorkspace,
} from "../../../../lib/application/workspace/rollback.ts";
import {
  getVersionDetails,
  readHeadForFile,
  readWorkspaceHead,
} from "../../../../lib/application/workspace/versions.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { indexRowsByKey, TABLES } from "../../../../lib/purchasing/workspace/tables.ts";
import { readStagedTable, storeStagedTable } from "../../../../lib/stores/workspace.ts";
import {
  type FormState,
  type FormValues,
  readForm,
  submitAndRedirect,
  withErrorPage,
} from "../form.ts";
import { renderChangePreviewPage, renderVersionPage } from "../pages/workspace-change.ts";
import { renderWorkspaceFilePage } from "../pages/workspace-file.ts";
import { renderWorkspaceRowPage } from "../pages/workspace-row.ts";
import { parseRowForm, toRowForm } from "../row-form.ts";
import type { AuthenticatedEnv } from "../session.ts";

const parseTableName = (name: unknown): TableName =>
  parseInput(z.enum(TABLE_NAMES), name, "The table");

/** Reads the form with `text` untrimmed, and stores any uploaded file for the second post. */
async function readEditForm(c: Context<AuthenticatedEnv>): Promise<FormValues> {
  requireProposer(c.var.caller.person);
  const { text, chosen: selectedFile } = await c.req.parseBody();
  return {
    ...(await readForm(c)),
    ...(typeof text === "string" && { text }),
    ...(selectedFile instanceof File &&
      selectedFile.name && { upload: await storeStagedTable(await selectedFile.bytes()) }),
  };
}

async function parseWorkspaceEdit(form: FormValues, { workspace }: Caller): Promise<WorkspaceEdit> {
  const { restore, promote, table, key, remove, file = "", text, upload, base, seen } = form;
  if (restore) return createRestoreEdit(restore, base);
  if (promote) return createPromotionEdit(promote);
  if (table) {
    const name = parseTableName(table);
    const values = remove ? undefined : parseRowForm(name, form, workspace.settings.company.locale);
    return createRowEdit({ table: name, key, values, base });
  }
  if (text !== undefined) return createUploadEdit([{ name: file, bytes: Buffer.from(text), base }]);
  if (!upload) throw new InvalidInputError("Choose a file.");
  const bytes = await readStagedTable(parseInput(Digest, upload, "The upload"));
  return createUploadEdit([{ name: file, bytes }], seen);
}

/** Renders the page that the edit was posted from. */
async function loadSourcePage(formState: FormState, caller: Caller): Promise<Html> {
  const { promote, restore = promote, table, file = "" } = formState.form;
  if (table) return renderWorkspaceRowPage(parseTableName(table), formState, caller);
  if (!restore)
    return renderWorkspaceFilePage(file, await readHeadForFile(caller, file), formState, caller);
  const { last } = await readWorkspaceHead();
  return renderVersionPage(
    await getVersionDetails(caller, restore),
    last.version,
    caller,
    formState.errorMessage,
  );
}

export const workspaceEditRoutes = new Hono<AuthenticatedEnv>();

workspaceEditRoutes.get("/row", async (c) => {
  const { caller } = c.var;
  requireProposer(caller.person);
  const [table, key] = [parseTableName(c.req.query("table")), c.req.query("key")];
  const { last, workspace } = await readWorkspaceHead();
  const row = key ? indexRowsByKey(TABLES[table], workspace[table]).get(key) : undefined;
  if (key && !row) throw new HttpError(404, `${TABLES[table].file} no longer has that row.`);
  const fields = toRowForm(table, row, workspace.settings.company.locale);
  return c.html(
    renderWorkspaceRowPage(table, { form: { ...fields, key, base: String(last.version) } }, caller),
  );
});

workspaceEditRoutes.post("/review", async (c) => {
  const { caller } = c.var;
  const form = await readEditForm(c);
  const respondWithPreview = async (): Promise<Response> =>
    c.html(
      renderChangePreviewPage(
        await previewEdit(caller, await parseWorkspaceEdit(form, caller)),
        form,
        caller,
      ),
    );
  return withErrorPage(c, respondWithPreview, ({ message }) =>
    loadSourcePage({ form, errorMessage: message }, caller),
  );
});

// Ending a canary is urgent, so it has no preview step.
workspaceEditRoutes.post("/rollback", async (c) => {
  const { base } = await readForm(c);
  await revertWorkspace(c.var.caller, { base });
  return c.redirect("/workspace/history", 303);
});

workspaceEditRoutes.post("/publish", async (c) => {
  const { caller } = c.var;
  const form = await readEditForm(c);
  const submitForm = async (): Promise<string> => {
    const { change, version } = await proposeEdit(
      caller,
      await parseWorkspaceEdit(form, caller),
      form.reason ?? "",
    );
    return change ? `/workspace/changes/${change}` : `/workspace/versions/${version}`;
  };
  return submitAndRedirect(c, submitForm, ({ message }) =>
    loadSourcePage({ form, errorMessage: message }, caller),
  );
});
