import { expect, jest, test } from "@jest/globals";
import { parse } from "csv-parse/sync";
import { loadExampleWorkspace } from "../../../support/workspace.ts";
import { buildBookEntry } from "../../documents/samples.ts";

const line = { description: "x".repeat(1000) };
const bookEntries = Array.from({ length: 230 }, (_, index) =>
  buildBookEntry(
    Array.from({ length: index % 30 || 1 }, () => line),
    { number: `PO-${900 - index}` },
  ),
);

jest.unstable_mockModule("../../../../lib/stores/orders.ts", () => ({
  readOrder: jest.fn(),
  listRequestOrders: jest.fn(),
  listOrderBook: async (_, cursor = "0") => ({
    items: bookEntries
      .slice(Number(cursor), Number(cursor) + 100)
      .map((entry) => ({ ...entry, loadEntry: async () => entry })),
    next: Number(cursor) + 100 < bookEntries.length ? String(Number(cursor) + 100) : undefined,
  }),
}));
const { exportTable } = await import("../../../../lib/application/reports/exports.ts");
const { createOrderLinesTable } =
  await import("../../../../lib/application/reports/order-lines.ts");

test("an export that is too large for one file continues in the next, with every line once", async () => {
  const caller: any = { workspace: await loadExampleWorkspace(), person: { roles: ["finance"] } };
  const table = createOrderLinesTable({ columns: "number,line,description" });
  const firstFile = await exportTable(table, caller, {}, String);
  const secondFile = await exportTable(table, caller, { next: firstFile.next }, String);
  const [firstRows, secondRows] = [firstFile, secondFile].map(({ csv }) =>
    parse(csv, { bom: true, from: 2 }),
  );
  expect([firstRows.pop(), secondFile.next]).toEqual([
    ["Continued at", firstFile.next, ""],
    undefined,
  ]);
  expect(
    [...firstRows, ...secondRows].map(([number, lineNumber]) => `${number}/${lineNumber}`),
  ).toEqual(
    bookEntries.flatMap(({ order, details }) =>
      details.draft.lines.map((_, index) => `${order.number}/${index + 1}`),
    ),
  );
});
