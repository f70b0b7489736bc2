// Form controls shared by the console's pages.
import { html } from "hono/html";
import type { Html } from "../../../../lib/notifications/mail.ts";
import type { FormValues } from "../form.ts";

export const renderTextArea = (
  label: string,
  name: string,
  value: string | undefined,
  { rows = 2, maxLength = 2000, required = false } = {},
): Html =>
  html`<label
    >${label}
    <textarea name="${name}" rows="${rows}" maxlength="${maxLength}" ${required && "required"}>
${value}</textarea>
  </label>`;

export const renderOptions = (
  choices: readonly (readonly [value: string, label: string])[],
  selectedValue: string | undefined,
): Html[] =>
  choices.map(
    ([value, label]) =>
      html`<option value="${value}" ${value === selectedValue && "selected"}>${label}</option>`,
  );

export const renderDatalist = (id: string, values: string[]): Html =>
  html`<datalist id="${id}">
    ${values.map((value) => html`<option value="${value}"></option>`)}
  </datalist>`;

/** Renders a hidden input for each of `fields` that has a value. */
export const renderHiddenInputs = (fields: FormValues): Html[] =>
  Object.entries(fields).flatMap(([name, value]) =>
    value === undefined ? [] : html`<input type="hidden" name="${name}" value="${value}" />`,
  );
