// Parses posted forms, and renders them again with an error when they are rejected.
import type { Context } from "hono";
import { HttpError } from "../../../contracts/api/http-error.ts";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import type { Caller } from "../../../lib/application/caller.ts";
import type { Html } from "../../../lib/notifications/mail.ts";
import { listNumberCandidates } from "../../../lib/parsing/literals/numbers.ts";

/** A form's text fields. Blank fields are omitted. */
export type FormValues = Record<string, string | undefined>;

/** The values to fill a form with and, after a rejected submission, the error to show. */
export interface FormState {
  form: FormValues;
  errorMessage?: string;
}

/** Reads the posted text fields, trimmed and with LF line endings. */
export async function readForm(c: Context): Promise<FormValues> {
  const fields = Object.entries(await c.req.parseBody()).flatMap(([name, value]) =>
    typeof value === "string" && value.trim()
      ? [[name, value.trim().replaceAll("\r\n", "\n")]]
      : [],
  );
  return Object.fromEntries(fields);
}

type ErrorPageRenderer = (error: InvalidInputError | HttpError) => Html | Promise<Html>;

/**
 * Returns the result of `respond`. If that throws an `InvalidInputError` or an `HttpError`,
 * responds with the page from `renderErrorPage`.
 */
export async function withErrorPage(
  c: Context,
  respond: () => Promise<Response>,
  renderErrorPage: ErrorPageRenderer,
): Promise<Response> {
  try {
    return await respond();
  } catch (error) {
    if (!(error instanceof InvalidInputError || error instanceof HttpError)) throw error;
    return c.html(await renderErrorPage(error), error instanceof HttpError ? error.status : 400);
  }
}

/**
 * Redirects to the path that `submitForm` returns,
 * or responds with `renderErrorPage` if the form is rejected.
 */
export const submitAndRedirect = (
  c: Context,
  submitForm: () => Promise<string>,
  renderErrorPage: ErrorPageRenderer,
): Promise<Response> =>
  withErrorPage(c, async () => c.redirect(await submitForm(), 303), renderErrorPage);

export const getCompanyLocale = ({ workspace }: Caller): string | undefined =>
  workspace.settings.company.locale;

/** Parses `text` as a plain decimal. `label` names the field if `text` is invalid or ambiguous. */
export function parseNumberField(text: string, label: string, locale: string | undefined): string {
  const [number, alternative] = listNumberCandidates(text, locale);
  if (number === undefined)
    throw new InvalidInputError(`${label} must be a number such as 12 or 12.50`);
  if (alternative !== undefined)
    throw new InvalidInputError(
      `${label} could be ${number} or ${alternative}. Leave out the thousands mark, or add a decimal 0`,
    );
  return number;
}

/**
 * Formats a decimal for an input field.
 * `1.500` could be parsed as thousands, so it becomes `1.5000`.
 */
export function formatNumberField(value: string, locale: string | undefined): string {
  const [number, alternative] = listNumberCandidates(value, locale);
  return alternative === undefined && Number(number) === Number(value) ? value : `${value}0`;
}
