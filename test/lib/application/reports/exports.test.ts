import { expect, test } from "@jest/globals";
import { parse } from "csv-parse/sync";
import { exportTable, type ExportTable } from "../../../../lib/application/reports/exports.ts";

async function exportRows(cells: string[], cursor?: string) {
  const table: ExportTable = {
    header: ["a", "b"],
    async readPage(_, { next = "0" }) {
      const end = Number(next) + 100;
      const items = cells.slice(Number(next), end).map((cell) => [cell, ""]);
      return { items, next: end < cells.length ? String(end) : undefined };
    },
  };
  const { csv } = await exportTable(table, {} as any, { next: cursor }, (next) => `/more/${next}`);
  return parse(csv, { bom: true, from: 2 });
}

test("cells are escaped so that none is a formula, and a negative amount stays a number", async () => {
  const rows = await exportRows(["=A1", " \t+A1", "-1+A1", "@A1", "a; =A1", "a\n=A1", "-80.00"]);
  expect(rows.map(([cell]) => cell)).toEqual([
    "'=A1",
    "'+A1",
    "'-1+A1",
    "'@A1",
    "a;' =A1",
    "a =A1",
    "-80.00",
  ]);
});

test("a long export links to its next file, and the files contain every row once", async () => {
  const cells = Array.from({ length: 2050 }, (_, index) => String(index));
  const firstRows = await exportRows(cells);
  expect(firstRows.pop()).toEqual(["Continued at", "/more/2000"]);
  expect([...firstRows, ...(await exportRows(cells, "2000"))].map(([cell]) => cell)).toEqual(cells);
});
