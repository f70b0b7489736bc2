// Validates order documents from a running stack by parsing them with libxml2 and Poppler.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "@jest/globals";
import { downloadFile } from "../support/download.ts";
import { useStack } from "../support/stack.ts";
import { appendLine } from "../support/workspace.ts";

const stack = useStack({
  "countersign.yaml": (text) =>
    `${text.replace("USD: 0.90", "USD: 1.20\n  JPY: 0.006")}orders:\n  paymentTerms: 30 days\n`,
  "budgets.csv": "cost centre,amount\nENG,20000000",
  "suppliers.csv": appendLine(
    "elder,Łódź Ωμέγα Завод 北京 & <Co>,PL,EUR,,approved,PL5260001246,,,",
  ),
  "catalogue.csv": [
    "sku;description;supplier;unit;price;tax;pack;minimum",
    "PACK;Pack of 4 pieces;alder;pack;182193,74;0;;",
    "THREES;Marker;alder;each;2,00;23;3;15",
    "COMMA;Folder;alder;each;13,75;23;;",
  ].join("\n"),
});

const buildCustomLine = (quantity: number, unitPrice: string, overrides = {}) => ({
  description: "Goods",
  supplier: "elder",
  quantity,
  unitPrice,
  tax: 0,
  ...overrides,
});

/** Each case is a name, the request lines, and the expected net, tax and total. */
const CASES: [string, object[], string][] = [
  [
    "a discount",
    [buildCustomLine(16, "348.35", { discount: 4, tax: 22 })],
    "5350.66 1177.15 6527.81",
  ],
  ["a price with four decimals", [buildCustomLine(1000, "1.5289")], "1528.90 0.00 1528.90"],
  ["a price by the pack", [{ sku: "PACK", quantity: 5 }], "910968.70 0.00 910968.70"],
  [
    "raised quantities",
    [6, 16].map((quantity) => ({ sku: "THREES", quantity })),
    "66.00 15.18 81.18",
  ],
  ["a decimal comma", [{ sku: "COMMA", quantity: 1 }], "13.75 3.16 16.91"],
  [
    "one item at two prices",
    [buildCustomLine(10, "5.00"), buildCustomLine(10, "100.00")],
    "1050.00 0.00 1050.00",
  ],
  ["a cent over a limit", [buildCustomLine(1, "1500.01")], "1500.01 0.00 1500.01"],
  ["a foreign currency", [buildCustomLine(1, "4000", { currency: "USD" })], "4000.00 0.00 4000.00"],
  ["millions", [buildCustomLine(1, "11000000", { unit: "lot" })], "11000000.00 0.00 11000000.00"],
  ["whole yen", [buildCustomLine(3, "10.5", { currency: "JPY", tax: 10 })], "32 3 35"],
];

const runWithStdin = (program: string, args: string[], input: Buffer) =>
  execFileSync(program, [...args, "-"], { input, encoding: "utf8", stdio: "pipe" });

const { UBL_SCHEMAS } = process.env;

describe.each(CASES)("an order with %s", (_, lines, expectedTotals) => {
  let order, pdf: string, ubl: Buffer;
  const readUblValue = (...path: string[]) => {
    const steps = path.map((name) => `*[local-name()="${name}"]`).join("/");
    return runWithStdin("xmllint", ["--xpath", `string(/*/${steps})`], ubl).trim();
  };

  beforeAll(async () => {
    const id = await stack.submitRequest({
      lines,
      neededBy: "2035-03-01",
      singleSource: "Sole maker",
    });
    await stack.approveAllSteps(id);
    const [draft] = (await stack.waitForStatus(id, "ordered")).drafts;
    order = { ...draft, ...(await stack.listOrders(id))[0] };
    const file = async (format: string) =>
      (await downloadFile(stack, `/orders/${order.number}/${format}`)).bytes;
    pdf = runWithStdin("pdftotext", ["-layout", "-"], await file("pdf"));
    ubl = await file("ubl");
  });

  test("has the same totals in the order book, the UBL and the PDF", () => {
    const readPdfAmount = (label: string) =>
      new RegExp(`  ${label} +([\\d,.]+)$`, "m").exec(pdf)?.[1].replaceAll(",", "");
    const totals = [
      [order.net, order.tax, order.total],
      [
        readUblValue("AnticipatedMonetaryTotal", "LineExtensionAmount"),
        readUblValue("TaxTotal", "TaxAmount"),
        readUblValue("AnticipatedMonetaryTotal", "PayableAmount"),
      ],
      [
        readPdfAmount("Net"),
        readPdfAmount("Tax at \\S+ on \\S+"),
        readPdfAmount(`Total +${order.currency}`),
      ],
    ];
    expect(totals.map((amounts) => amounts.join(" "))).toEqual([
      expectedTotals,
      expectedTotals,
      expectedTotals,
    ]);
  });

  test("has the signed price and the supplier's name in the UBL and the PDF", () => {
    const [{ unitPrice }] = order.lines;
    expect(readUblValue("OrderLine", "LineItem", "Price", "PriceAmount")).toBe(unitPrice);
    expect(pdf.replaceAll(",", "")).toContain(` ${unitPrice} `);
    expect(readUblValue("SellerSupplierParty", "Party", "PartyLegalEntity")).toBe(
      order.supplierName,
    );
    for (const word of order.supplierName.split(" ")) expect(pdf).toContain(word);
  });

  (UBL_SCHEMAS ? test : test.skip)("is valid UBL 2.1", () => {
    const schema = join(UBL_SCHEMAS ?? "", "maindoc", "UBL-Order-2.1.xsd");
    const validateUbl = (xml: Buffer) =>
      runWithStdin("xmllint", ["--nonet", "--noout", "--schema", schema], xml);
    expect(validateUbl(ubl)).toBe("");
    expect(() => validateUbl(Buffer.from(String(ubl).replaceAll("IssueDate", "Day")))).toThrow(
      "fails",
    );
  });
});
