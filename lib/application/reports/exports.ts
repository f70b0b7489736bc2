// Exports lists as CSV files, with user-supplied text escaped against formula injection.
import { stringify } from "csv-stringify/sync";
import type { Page } from "../../../contracts/api/views.ts";
import { toSingleLine } from "../../../contracts/single-line.ts";
import { Amount } from "../../../contracts/values.ts";
import { getPersonName } from "../../purchasing/approval/approval-chain.ts";
import { resolveSupplierName } from "../../purchasing/request/format.ts";
import type { Caller } from "../caller.ts";
import { listOrders } from "../orders/orders.ts";
import { type ListQuery, listRequests } from "../requests/request-lists.ts";
import { listBudgets } from "./budgets.ts";

/** At the maximum row size, this is about half of Lambda's response limit. */
const ROWS_PER_FILE = 2000;
const ROWS_PER_READ = 500;
/** A file ends at either limit, well below Lambda's 6 MB and API Gateway's 30 s. */
const MAX_FILE_BYTES = 2_000_000;
const MAX_FILE_DURATION_MS = 15_000;

export type ExportRow = (string | null | undefined)[];

export interface ExportTable {
  header: string[];
  rowsPerFile?: number;
  readPage(caller: Caller, listing: ListQuery): Promise<Page<ExportRow>>;
}

export const EXPORT_TABLES: Record<"requests" | "orders" | "budgets", ExportTable> = {
  requests: {
    header: [
      "id",
      "submitted",
      "requester",
      "title",
      "status",
      "net",
      "currency",
      "waiting on",
      "reason",
    ],
    async readPage(caller, listing) {
      const { workspace } = caller;
      const { items, next } = await listRequests(caller, listing, ROWS_PER_READ);
      const rows = items.map((item) => [
        item.id,
        item.submittedAt,
        getPersonName(item.requester, workspace),
        item.title,
        item.status,
        item.baseNet,
        workspace.settings.currency,
        item.waitingOn.map((id) => getPersonName(id, workspace)).join(", "),
        item.reason,
      ]);
      return { items: rows, next };
    },
  },
  orders: {
    header: [
      "number",
      "placed",
      "request",
      "supplier",
      "status",
      "currency",
      "net",
      "tax",
      "total",
    ],
    async readPage(caller, { next }) {
      const page = await listOrders(caller, { next });
      const rows = page.items.map((order) => [
        order.number,
        order.placedAt,
        order.request,
        resolveSupplierName(order.supplier, caller.workspace),
        order.status,
        order.currency,
        order.net,
        order.tax,
        order.total,
      ]);
      return { items: rows, next: page.next };
    },
  },
  budgets: {
    header: [
      "cost centre",
      "from",
      "until",
      "currency",
      "amount",
      "committed",
      "reserved",
      "available",
    ],
    async readPage(caller) {
      const rows = (await listBudgets(caller)).map((budget) => [
        budget.costCentre,
        budget.from,
        budget.until,
        caller.workspace.settings.currency,
        budget.amount,
        budget.committed,
        budget.reserved,
        budget.available,
      ]);
      return { items: rows };
    },
  },
};

/**
 * Matches where a formula would start if cells were split at semicolons, as Excel does in many
 * European locales.
 */
const FORMULA_AFTER_SEMICOLON_PATTERN = /;(?=[\s"]*[=+\-@＝＋－＠])/g;

/** A negative amount stays numeric. Any other cell that starts like a formula gets an apostrophe. */
const escapeCell = (value: string): { value: string; escape_formulas: false } | string =>
  value.startsWith("-") && Amount.safeParse(value).success
    ? { value, escape_formulas: false }
    : toSingleLine(value).trim().replaceAll(FORMULA_AFTER_SEMICOLON_PATTERN, ";'");

const toCsv = (rows: ExportRow[]): string =>
  stringify(rows, {
    record_delimiter: "windows",
    escape_formulas: true,
    cast: { string: escapeCell },
  });

/** Exports one file of `table`. If more rows remain, the last row has the URL from `buildNextUrl`. */
export async function exportTable(
  table: ExportTable,
  caller: Caller,
  { list, next: startCursor }: ListQuery,
  buildNextUrl: (next: string) => string,
): Promise<{ csv: string; next?: string }> {
  const deadline = Date.now() + MAX_FILE_DURATION_MS;
  const { header, rowsPerFile = ROWS_PER_FILE } = table;
  // Without the byte order mark, Excel does not decode the file as UTF-8.
  let csv = `\uFEFF${toCsv([header])}`;
  let rowCount = 0;
  let next = startCursor;
  do {
    const page = await table.readPage(caller, { list, next });
    csv += toCsv(page.items);
    rowCount += page.items.length;
    next = page.next;
  } while (
    next &&
    rowCount < rowsPerFile &&
    Buffer.byteLength(csv) < MAX_FILE_BYTES &&
    Date.now() < deadline
  );

  if (next) csv += toCsv([header.map((_, index) => ["Continued at", buildNextUrl(next)][index])]);
  return { csv, next };
}
