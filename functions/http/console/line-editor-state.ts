// The state of the line editor. It is stored only in the form's fields, never on the server.
import {
  createInvalidInputError,
  formatIssueMessage,
  InvalidInputError,
  listFieldProblems,
} from "../../../contracts/invalid-input.ts";
import {
  MAX_LINES,
  type RequestLine,
  RequestLineInput,
} from "../../../contracts/purchasing/request.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import type { Job } from "../../../lib/purchasing/request/state.ts";
import { getWorkspaceIndex } from "../../../lib/purchasing/workspace/workspace-index.ts";
import { formatNumberField, type FormValues, parseNumberField } from "./form.ts";

type LineField = keyof RequestLineInput;

export const LINE_FIELD_LABELS: Record<LineField, string> = {
  description: "Description",
  sku: "Part number",
  quantity: "Quantity",
  unit: "Unit",
  unitPrice: "Unit price",
  currency: "Currency",
  supplier: "Supplier",
  costCentre: "Cost centre",
  category: "Category",
  tax: "Tax %",
  discount: "Discount %",
};
const LINE_FIELDS = Object.keys(LINE_FIELD_LABELS) as LineField[];
export const NUMERIC_LINE_FIELDS: readonly LineField[] = [
  "quantity",
  "unitPrice",
  "tax",
  "discount",
];

/** A line's field values as entered, before validation. */
export type EditorRow = Partial<Record<LineField, string>>;

export interface LineEditorState {
  rows: EditorRow[];
  /** The catalogue search query. */
  query?: string;
  /** The index in `rows` of the row that was just added. */
  addedIndex?: number;
}

export const buildLineFieldName = (index: number, field: LineField): string =>
  `line-${index}-${field}`;

const buildRow = (getValue: (field: LineField) => string | undefined): EditorRow =>
  Object.fromEntries(LINE_FIELDS.map((field) => [field, getValue(field)]));

/** Reads the editor state from `form`, and applies the add or remove button that was pressed. */
export function parseEditorState(form: FormValues): LineEditorState {
  const rowCount = Math.min(Number(form.rows) || 0, MAX_LINES);
  const rows = Array.from({ length: rowCount }, (_, index) =>
    buildRow((field) => form[buildLineFieldName(index, field)]),
  );
  if ((form.add ?? form.describe) && rowCount < MAX_LINES) {
    const row = form.add ? { sku: form.add } : { description: form.query };
    return { rows: [...rows, { ...row, quantity: "1" }], addedIndex: rowCount };
  }
  return { rows: rows.filter((_, index) => String(index) !== form.remove), query: form.query };
}

/** Builds the editor state from the job's resolved `request`, or else from its submitted `ask`. */
export function buildEditorState(
  { ask, request }: Job,
  locale: string | undefined,
): LineEditorState {
  const lines: (RequestLine | RequestLineInput)[] = request?.lines ?? ask.lines ?? [];
  const rows = lines.map((line: EditorRow) =>
    buildRow((field) => {
      const value = line[field];
      return value && NUMERIC_LINE_FIELDS.includes(field)
        ? formatNumberField(value, locale)
        : value;
    }),
  );
  return { rows };
}

/** Whether the catalogue prices the row. As in intake, an explicit `unitPrice` takes precedence. */
export const isFromCatalogue = ({ sku, unitPrice }: EditorRow, workspace: Workspace): boolean =>
  unitPrice === undefined && getWorkspaceIndex(workspace).listOffers(sku ?? "").length > 0;

/**
 * Converts `rows` to request lines, skipping empty rows. Throws an `InvalidInputError` that uses
 * the form's labels.
 */
export function toRequestLines(
  { rows }: LineEditorState,
  locale: string | undefined,
): RequestLineInput[] {
  const problems: string[] = [];
  const lines = rows.flatMap((row, index) => {
    if (LINE_FIELDS.every((field) => field === "quantity" || !row[field])) return [];
    const formatLabel = (field: LineField): string =>
      `Line ${index + 1}: ${LINE_FIELD_LABELS[field]}`;
    const normalizedRow = buildRow((field) => {
      const text = row[field];
      return text && NUMERIC_LINE_FIELDS.includes(field)
        ? parseNumberField(text, formatLabel(field), locale)
        : text;
    });
    const { data, error } = RequestLineInput.safeParse(normalizedRow, {
      error: formatIssueMessage,
      reportInput: true,
    });
    for (const { path, message } of error ? listFieldProblems(error) : []) {
      problems.push(
        path[0]
          ? `${formatLabel(path[0] as LineField)} ${message}`
          : `${formatLabel("description")} is missing`,
      );
    }
    return data ?? [];
  });
  if (problems.length > 0) throw createInvalidInputError(problems);
  if (lines.length === 0) throw new InvalidInputError("Add at least one line.");
  return lines;
}
