import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { InvalidInputError } from "../../../../contracts/invalid-input.ts";
import { readRequestFile } from "../../../../lib/parsing/files/request.ts";
import { createEmail, createFile, createPdf, createWorkbook } from "./sample-files.ts";

const suppliers = [{ id: "alder", name: "Alder Ltd", currency: "CAD", status: "approved" }];
const parseRequest = (request) => readRequestFile(request, { maxLines: 5, suppliers });

const TABLE = createFile("order.csv", "sku,qty\nCHR-100,2\n");
const LINES = [{ sku: "CHR-100", quantity: "2" }];

const HEADER = ["Code", "Description", "Qty", "Unit price", "Amount"];
const CHAIRS = ["C-1", "Office chair with a", "2", "1,200.00", "2,400.00"];
const buildTotalRow = (label, amount) => ["", "", "", label, amount];
const QUOTE = [
  [
    ["Alder Ltd"],
    ["Quotation 1042"],
    [],
    HEADER,
    CHAIRS,
    ["", "mesh back"],
    [],
    [],
    buildTotalRow("", "Page 1 of 2"),
  ],
  [
    HEADER,
    ["D-2", "Desk", "1", "100.00", "100.00"],
    buildTotalRow("Subtotal", "2,500.00"),
    buildTotalRow("Delivery", "50.00"),
    buildTotalRow("VAT 20%", "510.00"),
    buildTotalRow("Total", "£3,060.00"),
    [],
    ["Valid for", "", "30 days"],
  ],
];

describe("readRequestFile", () => {
  test.each([
    createFile("r.json", '\ufeff{"lines": [{"sku": "CHR-100", "quantity": 2}]}'),
    createFile("r.txt", "Part no.\tQty\nCHR-100\t2"),
    createFile("R.CSV", TABLE.bytes),
  ])("reads the lines in $name", async (request) =>
    expect(await parseRequest(request)).toEqual({ lines: LINES }),
  );

  test("returns plain text as text", async () => {
    const text = "Quantity, price and supplier are up to you:\n2 chairs";
    expect(await parseRequest(createFile("r.txt", `${text}\r\n`))).toEqual({ text });
  });

  test("reads a form's fields above the table and its totals below", async () => {
    const form =
      "Purchase request\nCost centre:,ENG\nSupplier: alder\n\nitem,qty,price,needed by,reason\n" +
      "Chair,2,10,2027-03-09,New starters\nDesk,1,20,2027-03-01,New starters\nTotal,,$40\nVAT 5%,,$2";
    const terms = { currency: "CAD", tax: "5" };
    expect(await parseRequest(createFile("r.csv", form))).toEqual({
      costCentre: "ENG",
      supplier: "alder",
      neededBy: "2027-03-01",
      reason: "New starters",
      lines: [
        { description: "Chair", quantity: "2", unitPrice: "10", ...terms },
        { description: "Desk", quantity: "1", unitPrice: "20", ...terms },
      ],
    });
  });

  test.each([
    [createFile("r.json", '{"lines": ['), "r.json is not valid JSON"],
    [
      createFile("r.json", '{"lines": [{"sku": "A", "qty": 1}]}'),
      "lines[0].qty is not a known field",
    ],
    [createFile("r.csv", "sku,qty\nA,0"), 'r.csv, row 2: quantity "0" must be above 0'],
    [createFile("r.csv", `sku\n${"A\n".repeat(6)}`), "can't be over 5 rows"],
    [createFile("r.txt", new Uint8Array(10 * 2 ** 20 + 1)), "over the limit of 10 MB"],
    [createFile("r.docx", "PK\u0003\u0004\0\0"), "is not plain text"],
    [createFile("r.xls", Uint8Array.of(0xd0, 0xcf, 0x11, 0xe0)), "old format"],
    [createEmail("", "<div>".repeat(50_001), [], "text/html"), "over 50000 HTML tags"],
    [createFile("r.pdf", "not one"), "is damaged"],
  ])("rejects invalid file %#", (request, message) =>
    expect(parseRequest(request)).rejects.toThrow(message),
  );

  test("returns a request or an InvalidInputError for a file with corrupted bytes", async () => {
    const samples = [
      createFile(
        "r.csv",
        'Cost centre:,ENG\nitem,qty,price,due\n"Chair, red",2,£1.50,1 Mar 2027\nTotal,2,3',
      ),
      await createWorkbook("r.xlsx", {
        Order: [
          ["sku", "qty"],
          ["A", 2],
        ],
      }),
      await createPdf(QUOTE),
      createEmail("Order", "<p>Please order</p>", [TABLE], "text/html"),
    ];
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(fc.constantFrom(...samples), edits, async (sample, edits) => {
      const bytes = Uint8Array.from(sample.bytes);
      for (const [offset, byte] of edits) bytes[offset % bytes.length] = byte;
      const outcome = await parseRequest(createFile(sample.name, bytes)).catch((error) => error);
      expect(outcome instanceof InvalidInputError || Boolean(outcome.lines ?? outcome.text)).toBe(
        true,
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe("a PDF", () => {
  test("parses a quote into priced lines", async () => {
    const terms = { currency: "GBP", tax: "20" };
    expect(await parseRequest(await createPdf(QUOTE))).toEqual({
      supplier: "alder",
      lines: [
        {
          sku: "C-1",
          description: "Office chair with a mesh back",
          quantity: "2",
          unitPrice: "1200.00",
          ...terms,
        },
        { sku: "D-2", description: "Desk", quantity: "1", unitPrice: "100.00", ...terms },
        { description: "Delivery", quantity: "1", unitPrice: "50.00", ...terms },
      ],
    });
  });

  test("reads stacked headings, and a short cell far from its heading", async () => {
    const page = [
      ["Code", "", "Description", "Qty", "Unit"],
      ["", "", "", "", "price"],
      ["C-1", "Office chair with a mesh back and arms", "", "2", "9.50"],
      ["D-2", "Desk", "", "1", "100.00"],
    ];
    expect(
      (await parseRequest(await createPdf([page], [40, 80, 220, 370, 460]))).lines,
    ).toMatchObject([
      { sku: "C-1", unitPrice: "9.50" },
      { sku: "D-2", description: "Desk", unitPrice: "100.00" },
    ]);
  });

  test("returns the text if there is no table", async () => {
    expect(await parseRequest(await createPdf([[["Please order"], ["two chairs"]]]))).toEqual({
      text: "Please order\ntwo chairs",
    });
  });

  test.each([
    [
      "a price per hundred",
      [[HEADER, ["S-1", "Screws", "200", "4.00", "8.00"]]],
      "comes to 800, but the quote says 8.00",
    ],
    [
      "a total that differs from the sum of the lines",
      [[HEADER, CHAIRS, buildTotalRow("Total", "2,500.00")]],
      "comes to 2400",
    ],
    [
      "prices that include tax",
      [[HEADER, CHAIRS, buildTotalRow("VAT 20%", "400.00"), buildTotalRow("Total", "2,400.00")]],
      "comes to 2800",
    ],
    [
      "an item below the total",
      [[HEADER, CHAIRS, buildTotalRow("Total", "2,400.00"), CHAIRS]],
      "comes to 4800",
    ],
    [
      "a negative quantity, by its row in the table",
      [[HEADER, CHAIRS, ["S-1", "Screws", "-2", "4.00", "-8.00"]]],
      "row 2: ",
    ],
    ["a scan", [[]], "is a scan or a picture"],
    ["too many pages", Array.from({ length: 101 }, () => []), "can't be over 100 pages"],
  ])("is rejected for %s", async (_, pages, message) => {
    await expect(parseRequest(await createPdf(pages))).rejects.toThrow(message);
  });
});

describe("an e-mail", () => {
  const HEADERS = "From: Ann <ann@example.com>\nSent: 1 March 2027\nTo: Bob\nSubject: Chairs\n";

  test.each([
    ["Chairs", "2 chairs\n\nKind regards,\nAnn Example\n1 Example Street", "2 chairs"],
    ["Chairs", "2 chairs\n-- \n1 Example Street", "2 chairs"],
    ["Chairs", "Thanks!\n2 chairs\nCheers\nAnn\nPS and 1 desk", "Thanks!\n2 chairs\nPS and 1 desk"],
    ["Chairs", "Thanks Pat,\nGreat\n3 chairs", "Thanks Pat,\nGreat\n3 chairs"],
    ["Chairs", "Hi\nThanks!\nUnderstood.\n3 chairs", "Hi\nThanks!\nUnderstood.\n3 chairs"],
    ["Chairs", "2 chairs\nThanks,\nAnn\n\nAlso 1 desk", "2 chairs\nAlso 1 desk"],
    ["Chairs", "2 chairs\nBest,\nAnn\nPS:\n- 1 desk\n\nExample Ltd", "2 chairs\nPS:\n- 1 desk"],
    ["Chairs", "2 chairs\n--\nThis is private\nand may be privileged", "2 chairs"],
    ["Re: Chairs", `3 chairs\n\n________\n${HEADERS}\n2 chairs`, "3 chairs"],
    [
      "Re: Chairs",
      "On 1 March 2027, Ann\n<ann@example.com> wrote:\n> 2 chairs\n\n3 chairs",
      "3 chairs",
    ],
    [
      "FW: Chairs",
      `For ENG\n\n${HEADERS}\n2 chairs\nThanks,\nAnn\n\n${HEADERS}\n9 chairs`,
      "For ENG\n\n2 chairs",
    ],
    [
      "Chairs",
      "Begin forwarded message:\n\n> From: Ann\n> Subject: Chairs\n>\n> 2 chairs",
      "2 chairs",
    ],
    ["2 chairs", "Sent from my phone", "2 chairs"],
  ])("extracts the request text for subject %s and body %j", async (subject, body, text) => {
    expect(await parseRequest(createEmail(subject, body))).toEqual({ text });
  });

  test("converts an HTML body to text", async () => {
    const html = "<style>p{}</style><p>2 chairs &amp; 1 desk</p>";
    expect(await parseRequest(createEmail("Chairs", html, [], "text/html"))).toEqual({
      text: "2 chairs & 1 desk",
    });
  });

  test("reads the attachment, and uses the body as the reason", async () => {
    const attachments = [
      createFile("logo.png", "x"),
      await createPdf([[["Terms of sale"]]]),
      TABLE,
    ];
    const expected = { reason: "For the lab", lines: LINES };
    const mail = createEmail("Order", "For the lab", attachments);
    expect(await parseRequest(mail)).toEqual(expected);
    expect(await parseRequest(createEmail("Fwd: Order", "", [mail]))).toEqual(expected);
  });

  test("is rejected if it has two tables", async () => {
    await expect(
      parseRequest(createEmail("Order", "", [TABLE, await createPdf(QUOTE)])),
    ).rejects.toThrow("Send only one");
  });
});
