import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { createIntakeSkills } from "../../../../functions/agents/intake/skills.ts";
import { createAgentHarness } from "../../../lib/models/harness.ts";
import { createHarness, getFindingCodes } from "../../../support/harness.ts";
import { appendLine, EXAMPLE_DIRECTORY, loadExampleWorkspace } from "../../../support/workspace.ts";

const { runTask } = createAgentHarness("intake", createIntakeSkills, await loadExampleWorkspace());

async function readRequest(input, answers = {}, taskOverrides: object = { costCentre: "ENG" }) {
  const task = {
    ask: typeof input === "string" ? { text: input } : input,
    answers,
    today: "2027-03-01",
  };
  const { result, message } = await runTask("read-request", { ...task, ...taskOverrides });
  if (!result) throw new Error(message);
  return { lines: result.request?.lines, questions: result.questions };
}
const buildSingleLineRequest = (fields) => ({ lines: [fields] });

test("the example supplies request is drafted with no tokens, and the draft explains both raised quantities", async () => {
  const text = await readFile(join(EXAMPLE_DIRECTORY, "requests", "supplies.txt"), "utf8");
  const view = await (await createHarness()).submitRequest({ text });
  expect(view.drafts[0].lines).toMatchObject([
    { sku: "PPR-A4", quantity: "15", raised: { from: "12", because: "it is sold in 5s" } },
    { sku: "MRK-BLK", quantity: "15", raised: { from: "6" } },
  ]);
  expect(getFindingCodes(view)).toEqual(["quantity-raised", "quantity-raised"]);
  expect(view.usage.tokens).toBe(0);
});

test("“Some monitors” asks for the item and the quantity", async () => {
  const [itemQuestion, quantityQuestion] = (await readRequest("Some monitors")).questions;
  expect(itemQuestion.choices.map(({ answer }) => answer).toSorted()).toEqual([
    "MON-24",
    "MON-27",
    "none",
  ]);
  expect(quantityQuestion.text).toBe("How many of “monitors” do you need?");
  const { lines } = await readRequest("Some monitors", {
    [itemQuestion.id]: "the 24 inch",
    [quantityQuestion.id]: "3",
  });
  expect(lines).toMatchObject([{ sku: "MON-24", quantity: "3" }]);
});

test("control characters in a pasted text are ignored", async () => {
  const { lines } = await readRequest("\u001b[32m2 x CHR-100\u001b[0m\0");
  expect(lines).toMatchObject([{ sku: "CHR-100", quantity: "2" }]);
});

const readWithQuantityAnswer = (answer: string, sku = "CHR-100") =>
  readRequest(buildSingleLineRequest({ sku }), { "line-1-quantity": answer });

test.each(["lots", "-1", "0", "2 or 3", "about 10", "10k", "2 thousand", "1 2", "€10", "a few"])(
  "the invalid quantity answer %j repeats the question",
  async (answer) => {
    expect((await readWithQuantityAnswer(answer)).questions).toMatchObject([
      { id: "line-1-quantity", text: expect.stringContaining(`“${answer}” does not settle it.`) },
    ]);
  },
);

test.each([
  ["10", "10"],
  ["Ten.", "10"],
  ["10 chairs please", "10"],
  ["10pcs", "10"],
  ["x10", "10"],
  ["2 dozen", "24"],
  ["1,500", "1500"],
  ["1 500", "1500"],
  ["10 boxes", "10", "GLV-M"],
])("the quantity %j is %s", async (...[answer, quantity, sku]) => {
  expect((await readWithQuantityAnswer(answer, sku)).lines).toMatchObject([{ quantity }]);
});

test.each([
  ["10 boxes", "MRK-BLK", "10 boxes of “Whiteboard marker, black”. It is priced per piece."],
  ["500 sheets", "PPR-A4", "How many reams is that?"],
  ["200 gloves", "GLV-M", "How many boxes is that?"],
])(
  "the quantity %j for %s leads to a question instead of a unit conversion",
  async (answer, sku, text) => {
    const [question] = (await readWithQuantityAnswer(answer, sku)).questions;
    expect(question.text).toContain(text);
    const answers = { "line-1-quantity": answer, [question.id]: "30" };
    expect((await readRequest(buildSingleLineRequest({ sku }), answers)).lines).toMatchObject([
      { quantity: "30" },
    ]);
  },
);

test("a quantity answered in boxes before the item is known is not treated as pieces", async () => {
  const input = buildSingleLineRequest({ description: "monitors", unit: "box" });
  expect((await readRequest(input)).questions[1].text).toBe(
    "How many boxes of “monitors” do you need?",
  );
  const { questions } = await readRequest(input, {
    "line-1-item": "MON-24",
    "line-1-quantity": "2",
  });
  expect(questions[0].text).toContain("You asked for 2 boxes");
});

test("a line for a buyer to source keeps the quantity that was answered", async () => {
  const answers = { "line-1-item": "None of these", "line-1-quantity": "3 boxes" };
  expect((await readRequest("Some monitors", answers)).lines).toMatchObject([
    { kind: "unsourced", description: "box of monitors", quantity: "3" },
  ]);
});

test("a text that the rules reject becomes a question, and the answer replaces the text", async () => {
  const text = "word ".repeat(300);
  expect((await readRequest(text)).questions).toMatchObject([
    { id: "text", text: expect.stringContaining("Put each item on a line of its own") },
  ]);
  expect((await readRequest(text, { text: "2 x CHR-100" })).lines).toMatchObject([
    { sku: "CHR-100", quantity: "2" },
  ]);
});

test("a sku with its own price and another supplier keeps the catalogue's category", async () => {
  const lineFields = { sku: "chr-100", quantity: 2, unitPrice: 150, category: "stationery" };
  expect(
    (await readRequest(buildSingleLineRequest({ ...lineFields, supplier: "cedar" }))).lines,
  ).toMatchObject([
    {
      kind: "priced",
      sku: "CHR-100",
      description: "Ergonomic office chair, mesh back",
      unitPrice: "150",
      supplier: "cedar",
      currency: "USD",
      category: "furniture",
    },
  ]);
  const { questions } = await readRequest(
    buildSingleLineRequest({ sku: "CHR-100", quantity: 2, supplier: "cedar" }),
  );
  expect(questions).toMatchObject([{ id: "line-1-supplier", choices: [{ answer: "alder" }] }]);
});

test.each([
  ["Yes", "alder"],
  ["no", "Alder Office Supplies"],
  ["birch", "birch"],
  ["maybe", undefined],
])(
  "when asked to confirm a similar supplier, the answer %j resolves to %s",
  async (answer, supplier) => {
    const input = buildSingleLineRequest({ description: "Repair", quantity: 1, unitPrice: 50 });
    const supplierAnswer = { "line-1-supplier": "Alder Office Supplies" };
    const [{ id }] = (await readRequest(input, supplierAnswer)).questions;
    const { lines } = await readRequest(input, { ...supplierAnswer, [id]: answer });
    expect(lines?.[0].supplier).toBe(supplier);
  },
);

test("an unknown cost centre repeats the question", async () => {
  const readWithCostCentre = (answer) => readRequest("2 x CHR-100", { "cost-centre": answer }, {});
  expect((await readWithCostCentre("Engineering")).questions).toMatchObject([
    { id: "cost-centre" },
  ]);
  expect((await readWithCostCentre("ops")).lines).toMatchObject([{ costCentre: "OPS" }]);
});

const getQuestionIds = ({ questions = [] }) => questions.map(({ id }) => id);

test.each([
  "2 monitors (not DSK-160)",
  "2 monitors instead of DSK-160",
  "2 monitors (we don't need 3 x DSK-160)",
  "2 monitors, anything but DSK-160",
  "2 monitors that aren't MON-24",
  "2 monitors, other than MON-24",
  "2 monitors except the 24 inch",
  "2 monitors, MON-24 excluded",
  "2 monitors (MON-24 is not needed)",
])("%j asks for the item, and does not offer the excluded one", async (text) => {
  const [{ choices }, ...otherQuestions] = (await readRequest(text)).questions;
  const offeredSkus = choices.map(({ answer }) => answer);
  expect(offeredSkus).toContain("MON-27");
  expect(offeredSkus).not.toContain(text.includes("DSK") ? "DSK-160" : "MON-24");
  expect(otherQuestions).toEqual([]);
});

test.each([
  "2 desks, not DSK-160",
  "2 desks. Not the sit-stand one.",
  "2 chairs, no mesh",
  "I don't want CHR-100. 2 chairs please",
  "2 chairs. We don't need the chairs after all.",
  "2 x CHR-100. Actually, cancel that.",
  "2 monitors DSK-160",
  "2 tables similar to DSK-160",
  buildSingleLineRequest({ description: "monitor, not DSK-160", quantity: 2 }),
  buildSingleLineRequest({ description: "chair without mesh back", quantity: 2 }),
])("%j drafts no item until the requester names one", async (input) => {
  const { lines = [] } = await readRequest(input);
  expect(lines.filter(({ sku }) => sku)).toEqual([]);
  const result = await readRequest(input, { "line-1-item": "MON-24" });
  expect(result.lines).toMatchObject([{ sku: "MON-24", quantity: "2" }]);
});

test.each([
  "2 docks, no monitors",
  "2 docks, no rush",
  "Not urgent: 2 docks",
  "2 docks\n\nRegards,\nSam\n\nIf this mail is not for you, do not use it.",
  "We have no docks. Please order 2 docks",
  "Do not order: 2 x DSK-160, 3 x CHR-100, just 2 docks",
  "2 docks\nDo not order:\n- 2 x DSK-160\n- 1 x CHR-100",
])("%j drafts only the docks", async (text) => {
  expect((await readRequest(text)).lines).toMatchObject([{ sku: "DCK-TB4", quantity: "2" }]);
});

test("an excluded supplier or cost centre is not used", async () => {
  expect(getQuestionIds(await readRequest("2 x MON-27, not from Birch"))).toEqual([
    "line-1-supplier",
  ]);
  expect((await readRequest("2 x MON-27 from Alder, not Birch")).lines[0].supplier).toBe("alder");
  const { lines } = await readRequest("2 docks (not for OPS)", { "line-1-item": "DCK-TB4" });
  expect(lines[0].costCentre).toBe("ENG");
});

test.each([
  ["2 x CHR-100 with a 10% discount", ["10"]],
  ["2 chairs, discount 12.5%", ["12.5"]],
  ["CHR-100 x 2 less 10%", ["10"]],
  ["2 chairs (ten percent off)", ["10"]],
  ["2 chairs with 10% off and 3 desks", ["10", undefined]],
  ["2 chairs, no discount", [undefined]],
])("the discounts in %j are %j", async (text, discounts) => {
  expect((await readRequest(text)).lines.map(({ discount }) => discount)).toEqual(discounts);
});

test.each([
  "2 chairs. We get a 10% discount.",
  "2 chairs\nDiscount: 10%",
  "2 chairs and 3 desks with 10% off",
  "a chair with €20 off",
  "2 chairs with 10-15% off",
  "2 chairs with our usual discount",
])("the discount in %j is asked about", async (text) => {
  expect(getQuestionIds(await readRequest(text))).toEqual(["line-1-discount"]);
  const readWithDiscountAnswer = (answer) => readRequest(text, { "line-1-discount": answer });
  expect((await readWithDiscountAnswer("7.5%")).lines[0]).toMatchObject({
    sku: "CHR-100",
    discount: "7.5",
  });
  expect((await readWithDiscountAnswer("0")).lines[0].discount).toBeUndefined();
  expect(getQuestionIds(await readWithDiscountAnswer("120"))).toEqual(["line-1-discount"]);
});

describe("with goods sold by measure, and an approval step for software", () => {
  const rows = [
    "ROP-12,Mooring rope,alder,metre",
    "HOP-CAS,Cascade hop pellets,alder,kg",
    "HOP-CIT,Citra hop pellets,alder,kg",
    "SND-1,Sharp sand,alder,tonne",
    "TRF-1,Lawn turf,alder,m2",
    "OIL-1,Linseed oil,alder,L",
    "HOS-M,Garden hose,alder,metre",
    "HOS-15,Garden hose 15 m,alder,each",
    "KTB-8,Kettlebell 8 kg,alder,each",
  ].map((row) => `${row},1.85,EUR,23,,,,hardware,`);
  const readInCustomWorkspace = async (input, answers = {}) => {
    const workspace = await loadExampleWorkspace({
      "catalogue.csv": appendLine(rows.join("\n")),
      "countersign.yaml": (text) =>
        text.replace("- role: buyer", "- { role: finance, category: Sofware }"),
    });
    const task = { ask: input, answers, today: "2027-03-01", costCentre: "ENG" };
    return (
      await createAgentHarness("intake", createIntakeSkills, workspace).runTask(
        "read-request",
        task,
      )
    ).result;
  };

  test.each([
    { text: "25 m of mooring rope" },
    { text: "25m of mooring rope" },
    { text: "25 meters of mooring rope" },
    buildSingleLineRequest({ sku: "ROP-12", quantity: 25, unit: "Mtrs." }),
  ])("%j is in the catalogue's unit", async (input) => {
    expect((await readInCustomWorkspace(input)).request.lines).toMatchObject([
      { sku: "ROP-12", quantity: "25" },
    ]);
  });

  test.each([
    ["8 kg Cascade hop pellets", "HOP-CAS", "8"],
    ["10 kg HOP-CAS", "HOP-CAS", "10"],
    ["10kg sku HOP-CAS", "HOP-CAS", "10"],
    ["Please order 2.5 kilos Citra hop pellets for the lab", "HOP-CIT", "2.5"],
    ["Cascade hop pellets, 8 kg", "HOP-CAS", "8"],
    ["Cascade hop pellets (8kg)", "HOP-CAS", "8"],
    ["ROP-12 x 25 m", "ROP-12", "25"],
    ["25m mooring rope", "ROP-12", "25"],
    ["three tonnes of sharp sand", "SND-1", "3"],
    ["40 m² lawn turf", "TRF-1", "40"],
    ["40 square metres of lawn turf", "TRF-1", "40"],
    ["5 litres linseed oil", "OIL-1", "5"],
  ])("%j is %s × %s, with no question", async (text, sku, quantity) => {
    expect(await readInCustomWorkspace({ text })).toMatchObject({
      request: { lines: [{ sku, quantity }] },
    });
  });

  test("each measure in a list applies to its own item", async () => {
    const { request } = await readInCustomWorkspace({
      text: "We need 8 kg HOP-CAS, 2 kg HOP-CIT and 5 l linseed oil",
    });
    expect(request.lines.map(({ quantity }) => quantity)).toEqual(["8", "2", "5"]);
  });

  test("a count of an item whose name includes the measure stays a count", async () => {
    const { request } = await readInCustomWorkspace({ text: "2 x garden hose 15 m" });
    expect(request.lines).toMatchObject([{ sku: "HOS-15", quantity: "2" }]);
  });

  test("the quantity is not asked for when it is a measure and only the item is unresolved", async () => {
    expect(getQuestionIds(await readInCustomWorkspace({ text: "8 kg hop pellets" }))).toEqual([
      "line-1-item",
    ]);
  });

  test("a price per kg makes the kg a quantity", async () => {
    const { request } = await readInCustomWorkspace({
      text: "8 kg crystal malt at €3 per kg from Alder",
    });
    expect(request.lines).toMatchObject([{ quantity: "8", unit: "kg", unitPrice: "3" }]);
  });

  test.each([
    "8 kg kettlebell",
    "15 m garden hose",
    "12 mm mooring rope",
    "5 m mooring ropes",
    "2 x 5 kg Cascade hop pellets",
    "5 m ROP-12 x 2",
    "2 m long mooring rope",
    "500 g Cascade hop pellets",
    "5 kg bags of Cascade hop pellets",
    "about 8 kg Cascade hop pellets",
    "Cascade hop pellets, about 8 kg",
    "8 kg HOP-CAS for each brewer",
    "8 kg HOP-CAS. Sorry, make that 9.",
    "We have 8 kg HOP-CAS and 2 kg HOP-CIT, but need linseed oil",
    "25 m mooring rope for €160 from Alder",
  ])("the measure in %j is not used as the quantity", async (text) => {
    expect(getQuestionIds(await readInCustomWorkspace({ text }))).toContain("line-1-quantity");
  });

  test.each(["mm", "ft", "ms"])("the unit %s does not match metres", async (unit) => {
    const result = await readInCustomWorkspace(
      buildSingleLineRequest({ sku: "ROP-12", quantity: 25, unit }),
    );
    expect(getQuestionIds(result)).toEqual(["line-1-units"]);
  });

  test("a category that nearly matches the approval step's category leads to a question", async () => {
    const lineFields = { description: "Licence", quantity: 1, unitPrice: 90, supplier: "birch" };
    const input = buildSingleLineRequest({ ...lineFields, category: "software" });
    expect(getQuestionIds(await readInCustomWorkspace(input))).toEqual(["line-1-category"]);
    const getCategoryAfterAnswer = async (answer) =>
      (await readInCustomWorkspace(input, { "line-1-category": answer })).request.lines[0].category;
    expect([await getCategoryAfterAnswer("yes"), await getCategoryAfterAnswer("no")]).toEqual([
      "Sofware",
      "software",
    ]);
    expect(
      getQuestionIds(
        await readInCustomWorkspace(buildSingleLineRequest({ ...lineFields, category: "travel" })),
      ),
    ).toEqual([]);
  });
});
