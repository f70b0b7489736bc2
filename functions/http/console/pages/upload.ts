// A file is submitted in two steps: a direct upload to S3, then confirmation of the parsed request.
import { html } from "hono/html";
import type { PresignedUpload } from "../../../../contracts/api/uploads.ts";
import { computeSha256 } from "../../../../contracts/digest.ts";
import type { RequestInput } from "../../../../contracts/purchasing/request.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { type InputFile, MEGABYTE } from "../../../../lib/parsing/files/file.ts";
import { renderHiddenInputs } from "../components/fields.ts";
import { renderFilePreviewCard } from "../components/file-preview.ts";
import type { FormState } from "../form.ts";
import { INPUT_METHODS, renderNewRequestLayout, renderRequestDetailsCard } from "./new-request.ts";

/** S3 rejects form fields that the upload policy does not cover, so the button has no `name`. */
export const renderUploadPage = (
  { url, fields }: PresignedUpload,
  maxBytes: number,
  caller: Caller,
  errorMessage?: string,
): Html =>
  renderNewRequestLayout(
    "file",
    caller,
    errorMessage,
    html`<form class="card narrow" method="post" action="${url}" enctype="multipart/form-data">
      ${renderHiddenInputs(fields)}
      <label class="drop">File <input type="file" name="file" required /></label>
      <small
        >A spreadsheet (.xlsx, .csv), a supplier's quote (.pdf), a saved e-mail (.eml), text or
        JSON, of up to ${maxBytes / MEGABYTE} MB. You will see what was read before anything is
        sent. If this page has been open for an hour, reload it first.</small
      >
      <p><button>Read the file</button></p>
    </form>`,
  );

export const renderUploadConfirmationPage = (
  file: InputFile,
  requestInput: RequestInput,
  { form, errorMessage }: FormState,
  caller: Caller,
): Html =>
  renderNewRequestLayout(
    "file",
    caller,
    errorMessage,
    html`<form class="columns" method="post">
      <input type="hidden" name="seal" value="${computeSha256(file.bytes)}" />
      <div>
        ${renderFilePreviewCard(file.name, requestInput, caller.workspace)}
        <p>
          Nothing is sent yet. Not right? <a href="${INPUT_METHODS.file[0]}">Choose another file</a>
        </p>
      </div>
      <div>${renderRequestDetailsCard(form, caller, requestInput)}</div>
    </form>`,
  );
