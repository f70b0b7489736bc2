import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import * as z from "zod";
import { REQUEST_COLUMNS } from "../../../../lib/parsing/files/columns.ts";
import { readColumn } from "../../../../lib/parsing/files/single-column.ts";
import { readTable } from "../../../../lib/parsing/files/table.ts";
import { createFile, createWorkbook } from "./sample-files.ts";

const readRows = (table, locale?) =>
  readTable(
    typeof table === "string" ? createFile("t.csv", table) : table,
    REQUEST_COLUMNS,
    z.any(),
    { locale },
  );
const readValues = async (table, locale?) =>
  (await readRows(table, locale)).map(({ values }) => values);
const readPrices = async (table, locale?) =>
  (await readValues(table, locale)).map((row) => row.unitPrice);

describe("a CSV file", () => {
  const cleanCsv =
    'description,quantity,unit price\n"Café chair, red",2,1495.18\n27" monitor,1,13.75\n';
  const expected = [
    { description: "Café chair, red", quantity: "2", unitPrice: "1495.18" },
    { description: '27" monitor', quantity: "1", unitPrice: "13.75" },
  ];

  test.each([
    ["as it is", cleanCsv],
    ["in Windows-1252", createFile("t.csv", cleanCsv, "latin1")],
    ["in UTF-16", createFile("t.csv", `\ufeff${cleanCsv}`, "utf16le")],
    ["with a BOM and old line ends", `\ufeff${cleanCsv.replaceAll("\n", "\r")}`],
    ["with decomposed accents", cleanCsv.normalize("NFD")],
    [
      "from a German Excel",
      'sep=;\r\nItem;Qty;Price\r\nCafé chair, red;2;1.495,18\r\n"27"" monitor";1;13,75\r\n;;\r\n',
    ],
    [
      "with tabs and an empty column",
      'DESCRIPTION \t\tQty.\tUnit_Price\nCafé chair, red\t\t2\t1,495.18\n27" monitor\t\t1\t13.75',
    ],
    [
      "with spaces around cells",
      'description, qty, price\n "Café chair, red" , 2, 1495.18\n27" monitor, 1, 13.75',
    ],
    [
      "with a title and totals",
      `Order, May\n\n${cleanCsv}\nSubtotal,3,3004.11\nVAT,,690.95\nTotal incl. VAT,,3695.06`,
    ],
    ["with notes", cleanCsv.replace("price\n", "price,notes\n").replace(".18", ".18,urgent")],
    [
      "from a chat",
      '```\n| Item | Qty | Price |\n|---|--:|--:|\n| Café chair, red | 2 | 1495.18 |\n| 27" monitor | 1 | 13.75 |\n```',
    ],
  ])("is read %s", async (_, table) => expect(await readValues(table)).toEqual(expected));

  test("a row may have a spreadsheet's empty columns, but not thousands of filled ones", async () => {
    expect(await readValues(`sku,qty${",".repeat(16_382)}\nA,1`)).toEqual([
      { sku: "A", quantity: "1" },
    ]);
    await expect(readValues(`sku,qty\n${"a,".repeat(20_000)}`)).rejects.toThrow(
      "row 2: can't be over 1000 columns",
    );
  });

  test("rows are numbered as a spreadsheet shows them", async () => {
    const rows = await readRows('sep=,\nTitle\n\nitem,qty\n"two\nlines",1\n\nTotal station,1\n');
    expect(rows.map(({ row }) => row)).toEqual([4, 6]);
  });

  test.each([
    ["sku,price\nA,13,75", "t.csv, row 2: has 3 cells"],
    ["sku,price,notes\nA,13,75,", "t.csv, row 2: has 4 cells"],
    ["sku,price,\nA,13,75", "t.csv, row 2: has 3 cells"],
    ['sku,price\nA,1\n"B,2\nC,3', "t.csv, row 3: a quotation mark"],
    ["sku;price\nA;1,500", 'row 2: unit price "1,500" could be 1500 or 1.500'],
    ["sku;price\nA;1,500\nB;1,5\nC;1.5", "could be 1500 or 1.500"],
    ["sku,needed by\nA,03/04/2027", "could be 2027-04-03 or 2027-03-04"],
    ["sku,price,currency\nA,£5,EUR", 'unit price "£5" is in £, but the currency is given as EUR'],
    ["sku,price (EUR)\nA,$5", "is in $"],
    ["sku,price\nA,5 kr", "could be in several currencies"],
    ["sku,price\nA,5k", "is not a number"],
    ["sku,qty\nA,2 dozen", "is not a number"],
    ["sku,qty,unit\nA,2 boxes,each", "is not in the row's unit"],
    ["sku,tax\nA,0.23", "could be a fraction or a percentage"],
    ["sku,vat\nA,€4.60", "is not a percentage"],
    ["sku,supplier\nA,#N/A", "is a spreadsheet error"],
    ["sku,qty\n5.01235E+12,1", "was rounded by a spreadsheet"],
    ["sku,qty,Qty\nA,1,2", 'two columns named "Qty"'],
    ["sku,quantitiy\nA,1", 'the column "quantitiy" is not known'],
    ["sku,price incl. VAT\nA,1", 'the column "price incl. VAT" is not known'],
    ["A,1\nB,2", "needs a header row"],
    ["\n\n", "t.csv is empty"],
  ])("%j is rejected", (table, message) => expect(readValues(table)).rejects.toThrow(message));

  test("an ambiguous value is resolved by its column, the table, the locale, then the separator", async () => {
    expect(await readPrices("sku;price\nA;1.500\nB;13,75", "en-IE")).toEqual(["1500", "13.75"]);
    expect(await readPrices("sku;price;qty\nA;1.500;2,5", "en-IE")).toEqual(["1500"]);
    expect(await readPrices("sku,price\nA,1.500", "de-DE")).toEqual(["1500"]);
    expect(await readPrices("sku,price\nA,1.500")).toEqual(["1.500"]);
    await expect(readPrices("sku;price\nA;250.000", "en-IE")).rejects.toThrow("could be");
    const datedRows = await readValues("sku,due\nA,03/04/2027\nB,12/31/2027", "en-IE");
    expect(datedRows.map((row) => row.neededBy)).toEqual(["2027-03-04", "2027-12-31"]);
  });

  test.each([
    ["price\nA,£1 495", undefined, "GBP"],
    ["Price (€)\nA,5", undefined, "EUR"],
    ["price\nA,$5", "en-IE", "USD"],
    ["price\nA,$5", "en-CA", "CAD"],
    ["price\nA,$5 AUD", "en-CA", "AUD"],
    ["price\nA,5 kr", "sv-SE", "SEK"],
    ["price,currency\nA,$5,nzd", "en-US", "NZD"],
  ])("the sign in %j determines the currency in locale %s", async (table, locale, currency) => {
    expect(await readValues(`sku,${table}`, locale)).toMatchObject([{ currency }]);
  });

  test("a quantity keeps its unit, and a dash for tax is zero", async () => {
    expect(await readValues("sku,qty,tax\nA,3 boxes,-\nB,2x,23%")).toEqual([
      { sku: "A", quantity: "3", unit: "boxes", tax: "0" },
      { sku: "B", quantity: "2", tax: "23" },
    ]);
  });

  test("any table round-trips, whatever its separator, locale and column order", async () => {
    const line = fc.record({
      description: fc.stringMatching(/^x[a-zé",;|]{0,12}$/),
      quantity: fc.integer({ min: 1, max: 99_999 }).map(String),
      unitPrice: fc.stringMatching(/^[1-9]\d{0,5}\.\d\d$/),
    });
    const property = fc.asyncProperty(
      fc.array(line, { minLength: 1, maxLength: 5 }),
      fc.constantFrom(",", ";", "\t", "|"),
      fc.constantFrom("en", "de", "fr", "de-CH"),
      fc.shuffledSubarray(["description", "quantity", "unitPrice"], { minLength: 3 }),
      async (lines, separator, locale, fields) => {
        const formattedLines = lines.map(({ description, quantity, unitPrice }) => ({
          description,
          quantity: Number(quantity).toLocaleString(locale),
          unitPrice: Number(unitPrice).toLocaleString(locale, { minimumFractionDigits: 2 }),
        }));
        const rows = formattedLines.map((row) =>
          fields.map((key) => `"${row[key].replaceAll('"', '""')}"`),
        );
        expect(
          await readValues([fields, ...rows].map((row) => row.join(separator)).join("\r\n")),
        ).toEqual(lines);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

describe("an Excel workbook", () => {
  const table = [
    ["sku", "qty"],
    ["A", 7],
  ];
  async function createEditedWorkbook(part, edit, sheets = { Order: table }) {
    const parts = unzipSync((await createWorkbook("t.xlsx", sheets)).bytes);
    return createFile(
      "t.xlsx",
      zipSync({ ...parts, [part]: strToU8(edit(strFromU8(parts[part]))) }),
    );
  }

  test("is read as displayed, with number formats applied", async () => {
    const createCell = (value, format) => ({ value, format });
    const excelFile = await createWorkbook("t.xlsx", {
      Cover: [["Please order these"]],
      Order: [
        ["Order for May"],
        [],
        ["sku", "qty", "price", "vat", "needed by"],
        [
          createCell(42, "00000"),
          1.125,
          createCell(0.1 + 0.2, "[$£-809]#,##0.00"),
          createCell(0.23, "0%"),
          createCell(new Date("2027-03-04"), "dd/mm/yyyy"),
        ],
        ["B", 1, createCell(5, '#,##0.00 "€"'), createCell(0.055, "0.0%"), 46447],
      ],
    });
    expect(await readRows(excelFile, "de-DE")).toEqual([
      {
        row: 4,
        values: {
          sku: "00042",
          quantity: "1.125",
          unitPrice: "0.3",
          currency: "GBP",
          tax: "23",
          neededBy: "2027-03-04",
        },
      },
      {
        row: 5,
        values: {
          sku: "B",
          quantity: "1",
          unitPrice: "5",
          currency: "EUR",
          tax: "5.5",
          neededBy: "2027-03-01",
        },
      },
    ]);
  });

  test.each(['t="e"><f>NA()</f><v>#N/A</v>', 's="0"><f>3+4</f><v></v>'])(
    "a formula with no result is not an empty cell: %s",
    async (cell) => {
      const excelFile = await createEditedWorkbook("xl/worksheets/sheet1.xml", (xml) =>
        xml.replace(/<c r="B2".*?<\/c>/, `<c r="B2" ${cell}</c>`),
      );
      await expect(readValues(excelFile)).rejects.toThrow(/row 2: quantity "#.*" is not a number/);
    },
  );

  test("two tables are rejected, unless one is hidden", async () => {
    const sheets = {
      April: [
        ["sku", "qty"],
        ["B", 1],
      ],
      May: table,
    };
    await expect(readValues(await createWorkbook("t.xlsx", sheets))).rejects.toThrow(
      "could each be the table",
    );
    const hideAprilSheet = (xml) => xml.replace('name="April"', 'name="April" state="hidden"');
    expect(
      await readValues(await createEditedWorkbook("xl/workbook.xml", hideAprilSheet, sheets)),
    ).toEqual([{ sku: "A", quantity: "7" }]);
  });

  test("a small file that would exhaust memory is rejected", async () => {
    const fileWithDistantCell = await createEditedWorkbook("xl/worksheets/sheet1.xml", (xml) =>
      xml.replace(
        "</sheetData>",
        '<row r="900000"><c r="XFD900000"><v>1</v></c></row></sheetData>',
      ),
    );
    await expect(readValues(fileWithDistantCell)).rejects.toThrow(
      "Delete the cells outside the table",
    );

    const zip = Buffer.from(zipSync({ "xl/workbook.xml": new Uint8Array(500_000) }, { level: 0 }));
    const declaredSizeOffset = zip.indexOf("PK\u0001\u0002") + 24;
    zip.writeUInt32LE(2 ** 28, declaredSizeOffset);
    await expect(readValues(createFile("t.xlsx", zip))).rejects.toThrow(
      "unpacked, is over the limit",
    );
  });
});

describe("readColumn", () => {
  const readNames = async (name, text, column?) =>
    (await readColumn(createFile(name, text), { column, synonyms: ["name", "company"] })).map(
      (row) => row.text,
    );

  test.each([
    ["t.csv", "id;Company\n1;Alder, Ltd\n2;\n3;Total"],
    ["t.csv", "Exported today\n\nname\nAlder, Ltd\nTotal"],
    ["t.csv", '"Alder, Ltd"\nTotal\n'],
    ["t.csv", "Company;Bank\nname;iban\nAlder, Ltd;x\nTotal;y"],
    ["t.csv", "Company;;Bank\nid;name;iban\na;Alder, Ltd;\nb;Total;"],
    ["t.csv", "name;type\nAlder, Ltd;Company\nTotal;Company"],
    ["t.txt", "Alder, Ltd\n\nTotal\n"],
  ])("reads the names from %s containing %j", async (name, text) => {
    expect(await readNames(name, text)).toEqual(["Alder, Ltd", "Total"]);
  });

  test("keeps the entries above a list entry that looks like a header", async () => {
    expect(await readNames("t.txt", "Alder\nCompany\nBirch")).toEqual([
      "Alder",
      "Company",
      "Birch",
    ]);
  });

  test.each([
    ["qty\n1\n2", 'no "name" column. Name one with --column: "qty"'],
    ["Export\n\nCountry\nIE", '--column: "Country"'],
    ["Company,,Bank\nref,payee,iban\na,Alder,", '--column: "ref", "payee", "iban"'],
    ["Company,Other\nref,name\na,Alder", "row 1 and the next could each be the header"],
  ])("%j is not read as names", async (text, message) => {
    await expect(readNames("t.csv", text)).rejects.toThrow(message);
  });

  test("requires the column option if the header is unknown", async () => {
    const table = "ref,payee\n1,Alder\n2,Birch";
    await expect(readNames("t.csv", table)).rejects.toThrow('--column: "ref", "payee"');
    expect(await readNames("t.csv", table, "PAYEE")).toEqual(["Alder", "Birch"]);
  });
});
