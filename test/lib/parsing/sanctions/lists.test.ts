import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { InvalidInputError } from "../../../../contracts/invalid-input.ts";
import { readSanctionsList } from "../../../../lib/parsing/sanctions/lists.ts";

const buildNullCells = (count) => Array(count).fill("-0- ").join(",");
const buildOfacFile = (...rows) => `${rows.join("\r\n")}\r\n\u001A`;
const SDN = buildOfacFile(
  `11,"LARCHMERE SHIPPING, LTD.",-0- ,"DEMO",${buildNullCells(7)},"a.k.a. 'LSL'; a.k.a. 'O'LARCH'."`,
  `12,"VERESKOV, Anton","individual","DEMO",${buildNullCells(8)}`,
  `13,"OSIER 7","vessel","DEMO",${buildNullCells(8)}`,
);
const ALT = buildOfacFile(`11,1,"aka","LARCH LINES",-0- `, `13,2,"fka","WILLOW 7",-0- `);

const CSL = `_id,source,entity_number,type,programs,name,alt_names,end_date
"a1","Entity List","","","","Sorrel Optics; and any successor, sub-unit, or subsidiary thereof","Sorrel Lens; and Sorrel Glass",""
"12","SDN","12","Individual","DEMO","VERESKOV, Anton","",""`;

const EU = `<?xml version="1.0" encoding="UTF-8"?>
<export xmlns="http://eu.europa.ec/fpi/fsd/export">
  <sanctionEntity euReferenceNumber="EU.1.1" logicalId="1">
    <subjectType code="enterprise"/>
    <nameAlias wholeName="Yew &amp; Holly SA" strong="true"><remark>None</remark></nameAlias>
    <nameAlias wholeName="YH" strong="false"/>
  </sanctionEntity>
</export>`;

const UN = `<?xml version="1.0" encoding="UTF-8"?>
<CONSOLIDATED_LIST>
  <INDIVIDUALS><INDIVIDUAL>
    <FIRST_NAME>ANTON</FIRST_NAME><SECOND_NAME>VERESKOV</SECOND_NAME><THIRD_NAME/>
    <REFERENCE_NUMBER>XXi.001</REFERENCE_NUMBER>
    <NAME_ORIGINAL_SCRIPT>Антон Вересков</NAME_ORIGINAL_SCRIPT>
    <INDIVIDUAL_ALIAS><QUALITY>Low</QUALITY><ALIAS_NAME>Gardener</ALIAS_NAME></INDIVIDUAL_ALIAS>
    <INDIVIDUAL_ALIAS><QUALITY/><ALIAS_NAME/></INDIVIDUAL_ALIAS>
  </INDIVIDUAL></INDIVIDUALS>
  <ENTITIES><ENTITY>
    <FIRST_NAME>QUINCE AIR</FIRST_NAME><REFERENCE_NUMBER>XXe.001</REFERENCE_NUMBER>
    <ENTITY_ALIAS><QUALITY>f.k.a.</QUALITY><ALIAS_NAME>Medlar Air</ALIAS_NAME></ENTITY_ALIAS>
  </ENTITY></ENTITIES>
</CONSOLIDATED_LIST>`;

const UK_CSV = `Report Date: 04-Jan-2027
Unique ID,Name 6,Name 1,Name 2,Name 3,Name 4,Name 5,Name type,Alias strength,Name non-latin script,Designation Type,Address Line 1
XX1,Gardener,,,,,,Alias,Low quality a.k.a,,Individual,
XX1,Vereskoff,Anton,,,,,Alias,,,Individual,
XX1,VERESKOV,Anton,Ilyich,,,,Primary Name,,Антон Вересков,Individual,1 Heath Road
XX1,VERESKOV,Anton,Ilyich,,,,Primary name,,Антон Вересков,Individual,2 Heath Road
`;

const UK_XML = `<?xml version="1.0" encoding="utf-8"?>
<Designations><Designation>
  <UniqueID>XX1</UniqueID>
  <Names>
    <Name><Name6>Gardener</Name6><NameType>Alias</NameType><AliasStrength>Low quality a.k.a</AliasStrength></Name>
    <Name><Name1>Anton</Name1><Name6>Vereskoff</Name6><NameType>Alias</NameType></Name>
    <Name><Name1>Anton</Name1><Name2>Ilyich</Name2><Name6>VERESKOV</Name6><NameType>Primary Name</NameType></Name>
  </Names>
  <NonLatinNames><NonLatinName><NameNonLatinScript>Антон Вересков</NameNonLatinScript></NonLatinName></NonLatinNames>
  <IndividualEntityShip>Individual</IndividualEntityShip>
</Designation></Designations>`;

function readList(text, siblingFiles = {}) {
  const files = { "lists/list": text, ...siblingFiles };
  return readSanctionsList("lists/list", async (name) =>
    files[name] === undefined ? undefined : { name, bytes: new TextEncoder().encode(files[name]) },
  );
}
const readOfac = (sdn, alt) => readList(sdn, { "lists/ALT.CSV": alt });

describe("a list's format is detected from its content", () => {
  test("OFAC, with the aliases from ALT.CSV", async () => {
    expect(await readOfac(SDN, ALT)).toEqual([
      {
        list: "OFAC",
        id: "11",
        names: ["LARCHMERE SHIPPING, LTD.", "LARCH LINES"],
        weakNames: ["LSL", "O'LARCH"],
        kind: "company",
      },
      { list: "OFAC", id: "12", names: ["VERESKOV, Anton"], kind: "person" },
      { list: "OFAC", id: "13", names: ["OSIER 7", "WILLOW 7"], kind: "vessel" },
    ]);
  });

  test("OFAC, with both EOF markers removed by an editor", async () => {
    expect(await readOfac(SDN.slice(0, -1), ALT.slice(0, -1))).toEqual(await readOfac(SDN, ALT));
  });

  test("US consolidated", async () => {
    expect(await readList(CSL)).toEqual([
      { list: "US CSL", id: "a1", names: ["Sorrel Optics", "Sorrel Lens", "Sorrel Glass"] },
      { list: "US CSL", id: "12", names: ["VERESKOV, Anton"], kind: "person" },
    ]);
  });

  test("US consolidated, omitting expired entries", async () => {
    const endDates = ["2001-01-31", "2999-01-31", "01/31/2001"];
    const rows = endDates.map(
      (endDate) => `\n"${endDate}","Denied Persons","","","","Yew Co","","${endDate}"`,
    );
    const ids = (await readList(CSL + rows.join(""))).map(({ id }) => id);
    expect(ids).toEqual(["a1", "12", "2999-01-31", "01/31/2001"]);
  });

  test("EU, even after a byte order mark", async () => {
    expect(await readList(`\uFEFF${EU}`)).toEqual([
      { list: "EU", id: "EU.1.1", names: ["Yew & Holly SA"], weakNames: ["YH"], kind: "company" },
    ]);
  });

  test("UN", async () => {
    expect(await readList(UN)).toEqual([
      {
        list: "UN",
        id: "XXi.001",
        names: ["ANTON VERESKOV", "Антон Вересков"],
        weakNames: ["Gardener"],
        kind: "person",
      },
      { list: "UN", id: "XXe.001", names: ["QUINCE AIR", "Medlar Air"], kind: "company" },
    ]);
  });

  test.each([
    ["CSV", UK_CSV],
    ["XML", UK_XML],
  ])("UK as %s", async (_, text) => {
    expect(await readList(text)).toEqual([
      {
        list: "UK",
        id: "XX1",
        names: ["Anton Ilyich VERESKOV", "Anton Vereskoff", "Антон Вересков"],
        weakNames: ["Gardener"],
        kind: "person",
      },
    ]);
  });

  test("a custom list", async () => {
    const text = "ID,Name,Country,Aliases\nB-1,Osier Ltd,IE,Willow Ltd; Sallow\n,Yew Co,,\n";
    expect(await readList(text)).toEqual([
      { list: "list", id: "B-1", names: ["Osier Ltd", "Willow Ltd", "Sallow"], country: "IE" },
      { list: "list", id: "row 3", names: ["Yew Co"] },
    ]);
  });
});

describe("a list is rejected", () => {
  test.each([
    ["missing", undefined, "does not exist"],
    ["empty", "", "is empty"],
    ["only a header", "id,name,country\n", "names nobody"],
    ["an official list with no entries", "<CONSOLIDATED_LIST/>", "names nobody"],
    ["missing a name", "id,name,country\nB-1,,IE\n", "row 2"],
    ["an error page", "<html><body>Unavailable</body></html>", "not a known sanctions list"],
    ["another table", "sku,price\nA,1\n", "header row"],
    ["OFAC's aliases alone", ALT, "not a known sanctions list"],
    ["OFAC's without its aliases", SDN, "needs OFAC's ALT.CSV"],
    ["truncated inside a quoted cell", CSL.slice(0, -12), "download it again"],
    ["truncated inside a row", UK_CSV.slice(0, -30), "line 6"],
  ])("when it is %s", async (_, text, message) => {
    await expect(readList(text)).rejects.toThrow(InvalidInputError);
    await expect(readList(text)).rejects.toThrow(message);
  });

  test("when both OFAC files lack the EOF marker and a party with aliases is missing", async () => {
    const truncatedText = SDN.slice(0, SDN.indexOf("13,"));
    await expect(readOfac(truncatedText, ALT.slice(0, -1))).rejects.toThrow("ends too soon");
  });

  test.each([
    ["SDN.CSV", SDN, (truncatedText) => readOfac(truncatedText, ALT)],
    ["ALT.CSV", ALT, (truncatedText) => readOfac(SDN, truncatedText)],
    ["the EU's", EU, readList],
    ["the UN's", UN, readList],
    ["the UK's XML", UK_XML, readList],
  ])("when %s is truncated at any offset", async (_, text, readTruncated) => {
    await fc.assert(
      fc.asyncProperty(fc.nat(text.length - 1), async (length) => {
        await expect(readTruncated(text.slice(0, length))).rejects.toThrow(InvalidInputError);
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});
