// The order lines export, with caller-selected columns and row filters.
import * as z from "zod";
import { InvalidInputError, parseInput } from "../../../contracts/invalid-input.ts";
import { Order } from "../../../contracts/purchasing/order.ts";
import { IsoDate, Name } from "../../../contracts/values.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { type AllocatedLine, allocateOrderAmounts } from "../../documents/line-shares.ts";
import { getPersonName } from "../../purchasing/approval/approval-chain.ts";
import { getWorkspaceIndex } from "../../purchasing/workspace/workspace-index.ts";
import type { OrderBookEntry } from "../../stores/orders.ts";
import { isInDateRange, toLocalDate } from "../../values/calendar.ts";
import { roundAmount, sumAmounts } from "../../values/money.ts";
import { normalizeName } from "../../values/names.ts";
import { listVisibleOrderEntries } from "../orders/orders.ts";
import type { ExportRow, ExportTable } from "./exports.ts";

interface LineContext extends OrderBookEntry {
  line: AllocatedLine;
  position: number;
  placed: string;
  workspace: Workspace;
}

const getPlacementDay = ({ placedAt }: Order, { settings }: Workspace): string =>
  toLocalDate(placedAt, settings.company.timeZone);

/** The key order is the default column order. */
const COLUMNS = {
  number: ({ order }) => order.number,
  line: ({ position }) => String(position),
  placed: ({ placed }) => placed,
  status: ({ order }) => order.status,
  request: ({ order }) => order.request,
  requester: ({ details, workspace }) => getPersonName(details.requester, workspace),
  approvers: ({ details, workspace }) =>
    [...new Set(details.signers)].map((id) => getPersonName(id, workspace)).join(", "),
  supplier: ({ order }) => order.supplier,
  supplierName: ({ details }) => details.draft.supplierName,
  vatNumber: ({ order, workspace }) =>
    getWorkspaceIndex(workspace).findSupplier(order.supplier)?.vatNumber,
  neededBy: ({ details }) => details.neededBy,
  costCentre: ({ line }) => line.costCentre,
  category: ({ line }) => line.category,
  sku: ({ line }) => line.sku,
  description: ({ line }) => line.description,
  quantity: ({ line }) => line.quantity,
  unit: ({ line }) => line.unit,
  currency: ({ order }) => order.currency,
  unitPrice: ({ line }) => line.unitPrice,
  discount: ({ line }) => line.discount,
  net: ({ line }) => line.net,
  taxRate: ({ line }) => line.taxRate,
  tax: ({ line }) => line.tax,
  total: ({ line }) => sumAmounts([line.net, line.tax]),
  finalNet: ({ line }) => line.finalNet,
  rate: ({ details }) => details.draft.rate,
  baseNet: ({ line }) => line.baseNet,
  open: ({ order, line, workspace }) =>
    order.status === "placed" ? line.baseNet : roundAmount(0, workspace.settings.currency),
} satisfies Record<string, (lineContext: LineContext) => string | undefined>;

const COLUMN_NAMES = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];
const MAX_COLUMNS = 60;

const CommaSeparatedList = z
  .string()
  .transform((list) => list.split(",").map((item) => item.trim()));

/** Parses `name` or `name:Heading`. */
const ColumnSpec = z
  .string()
  .max(200, "can't be over 200 characters")
  .transform((column) => {
    const [name = "", ...heading] = column.split(":");
    return { name: name.trim(), heading: heading.join(":") || name };
  })
  .pipe(z.object({ name: z.enum(COLUMN_NAMES), heading: z.string() }));

const OrderLinesQuery = z
  .strictObject({
    columns: CommaSeparatedList.pipe(
      z.array(ColumnSpec).max(MAX_COLUMNS, `can't be over ${MAX_COLUMNS}`),
    ).prefault(COLUMN_NAMES.join()),
    from: IsoDate.optional(),
    until: IsoDate.optional(),
    costCentre: Name.optional(),
    status: CommaSeparatedList.pipe(z.array(Order.shape.status)).optional(),
  })
  .refine(({ from, until }) => !from || !until || from <= until, "has from after until");

const ROWS_PER_READ = 500;
const ORDER_BATCH_SIZE = 10;

/** Splits a cursor into an order book `page`, and `after`, the last exported order of that page. */
function parseCursor(next: string | undefined): { page?: string; after?: string } {
  if (!next) return {};
  const [page, after] = next.split("~");
  if (after === undefined)
    throw new InvalidInputError("next is not from this list. Start again without it.");
  return { page: page || undefined, after: after || undefined };
}

/**
 * Creates the table of order lines that the caller may view, newest order first.
 * An order never spans two files.
 */
export function createOrderLinesTable(query: Record<string, string | undefined>): ExportTable {
  // An HTML form submits a blank field as an empty string.
  const nonEmptyFields = Object.fromEntries(Object.entries(query).filter(([, value]) => value));
  const { columns, from, until, costCentre, status } = parseInput(
    OrderLinesQuery,
    nonEmptyFields,
    "The query",
  );

  function toRows(entry: OrderBookEntry, workspace: Workspace): ExportRow[] {
    const placed = getPlacementDay(entry.order, workspace);
    return allocateOrderAmounts(entry, workspace.settings.currency)
      .map((line, index) => ({ ...entry, line, position: index + 1, placed, workspace }))
      .filter(
        ({ line }) =>
          normalizeName(line.costCentre) === normalizeName(costCentre ?? line.costCentre),
      )
      .map((lineContext) => columns.map(({ name }) => COLUMNS[name](lineContext)));
  }

  return {
    header: columns.map(({ heading }) => heading),
    rowsPerFile: Infinity,
    async readPage(caller, listQuery) {
      const { page, after } = parseCursor(listQuery.next);
      const { items, next } = await listVisibleOrderEntries(caller, page);
      const remainingOrders = items.filter(
        ({ order }) =>
          (!after || order.number < after) &&
          (status?.includes(order.status) ?? true) &&
          isInDateRange(getPlacementDay(order, caller.workspace), from, until),
      );
      const rows: ExportRow[] = [];
      while (remainingOrders.length > 0) {
        const reads = remainingOrders
          .splice(0, ORDER_BATCH_SIZE)
          .map((listedOrder) => listedOrder.loadEntry());
        for (const entry of await Promise.all(reads)) {
          rows.push(...toRows(entry, caller.workspace));
          if (rows.length >= ROWS_PER_READ)
            return { items: rows, next: `${page ?? ""}~${entry.order.number}` };
        }
      }
      return { items: rows, next: next && `${next}~` };
    },
  };
}
