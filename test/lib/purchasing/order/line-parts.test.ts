import { describe, expect, test } from "@jest/globals";
import { convert } from "html-to-text";
import { extractText } from "unpdf";
import { buildDebateTasks } from "../../../../functions/agents/orchestrator/debate.ts";
import { renderDraftCard } from "../../../../functions/http/console/components/draft.ts";
import { diffDraftLines } from "../../../../functions/http/console/line-diff.ts";
import { renderOrderPdf } from "../../../../lib/documents/pdf.ts";
import { buildSlackMessage } from "../../../../lib/notifications/slack/blocks.ts";
import { buildJobNotification } from "../../../../lib/notifications/templates.ts";
import { toLineParts } from "../../../../lib/purchasing/order/line-parts.ts";
import { createCurrentContext } from "../../../../lib/purchasing/request/selectors.ts";
import { buildPricedRequest, createHarness } from "../../../support/harness.ts";
import { buildBookEntry, buildSampleOrder } from "../../documents/samples.ts";

process.env.PUBLIC_URL = "https://countersign.example";

/** Give every optional field a value here, so that each channel is tested for it. */
const LINE_FIELDS = {
  sku: "CBL-<b>9",
  description: "Cable <i>blue</i>",
  quantity: "1200",
  raised: { from: "1150", because: "it is sold in 100s" },
  unit: "metre",
  unitPrice: "1234.567",
  discount: "12.5",
  taxRate: "13.5",
  category: "cabling",
  source: { kind: "quote", reference: "Q-17", enteredBy: "buyer-1", validUntil: "2035-12-31" },
};
const { draft } = buildBookEntry([LINE_FIELDS]).details;
const [line] = draft.lines;

const harness = await createHarness();
const { workspace } = harness;
const context = createCurrentContext(harness.now, workspace);
const view = await harness.submitRequest(buildPricedRequest(10));
const job = { ...harness.jobs.get(view.id)!.job, drafts: [draft] };
const notification = buildJobNotification({ kind: "sign", person: "buyer-1" } as any, job, context);

const toText = (markup: unknown) => convert(String(markup), { wordwrap: false });

function renderModelPrompt() {
  const challengedJob: any = { ...job, baseNet: "9999999", opinion: { outcome: "challenged" } };
  challengedJob.verdict = {
    outcome: "review",
    findings: Array.from({ length: 5 }, () => ({ code: "supplier-new", message: "New" })),
  };
  const settings: any = { ...workspace.settings, models: { contrarian: {} } };
  const [task] = buildDebateTasks(challengedJob, { ...workspace, settings }, context);
  return (task.input as any).draft.join("\n");
}

async function renderPdf() {
  const { text } = await extractText(
    new Uint8Array(await renderOrderPdf(buildSampleOrder([LINE_FIELDS]))),
  );
  return text.join("\n");
}

const renderSlack = () =>
  (buildSlackMessage(notification).blocks[0] as any).elements[0].elements
    .map(({ text }) => text)
    .join("");

test("a line's parts are formatted, and the level selects the notes", () => {
  expect(toLineParts(line, "full")).toEqual({
    description: "Cable <i>blue</i>",
    itemNotes: ["CBL-<b>9", "ENG"],
    quantity: "1,200",
    unit: "metre",
    quantityWithUnit: "1,200 metre",
    quantityNotes: ["1,150 wanted"],
    unitPrice: "1,234.567",
    priceNotes: [],
    discount: "less 12.5%",
    discountRate: "12.5%",
    taxRate: "13.5%",
    net: "1,296,295.35",
    lineNotes: ["quote Q-17 entered by buyer-1, valid until 2035-12-31"],
  });
  expect(toLineParts(line, "summary").itemNotes).toEqual(["CBL-<b>9"]);
  const catalogueLine = {
    ...line,
    unit: "each",
    source: { kind: "catalogue", fromQuantity: "100" },
  };
  expect(toLineParts(catalogueLine, "full").lineNotes).toEqual(["catalogue price, from 100"]);
  expect(toLineParts(catalogueLine, "summary")).toMatchObject({
    quantityWithUnit: "1,200",
    lineNotes: [],
  });
});

describe.each([
  { channel: "plain text", level: "summary", render: () => notification.text },
  { channel: "HTML mail", level: "summary", render: () => toText(notification.html) },
  { channel: "Slack", level: "summary", render: renderSlack },
  {
    channel: "the console",
    level: "full",
    render: () => toText(renderDraftCard(draft, view, workspace)),
    formatPerson: () => "First Buyer",
  },
  { channel: "the PDF", level: "external", render: renderPdf, omittedParts: ["discount"] },
  { channel: "a model prompt", level: "external", render: renderModelPrompt },
])("$channel", ({ level, render, formatPerson, omittedParts = ["taxRate"] }: any) => {
  const expectedTexts = Object.entries(toLineParts(line, level, formatPerson))
    .filter(([name]) => !omittedParts.includes(name))
    .flatMap(([, part]) => part);

  test("shows each part of a line", async () => {
    const output = await render();
    expect(expectedTexts.filter((text) => !output.includes(text))).toEqual([]);
  });
});

test.each([renderPdf, renderModelPrompt])("%p omits internal notes", async (render) => {
  expect(await render()).not.toMatch(/wanted|entered by|ENG/);
});

test("the comparison of revisions shows each changed field", () => {
  const previousDraft = buildBookEntry([{ sku: line.sku, costCentre: "OPS" }]).details.draft;
  expect(diffDraftLines([{ ...previousDraft, supplierName: "Alder" }], [draft])[0].details).toEqual(
    [
      "description Service → Cable <i>blue</i>",
      "quantity 1 → 1,200 metre",
      "price EUR 10.00 → EUR 1,234.567",
      "discount 0% → 12.5%",
      "tax 23% → 13.5%",
      "supplier Alder → Birch Computing GmbH",
      "cost centre OPS → ENG",
      "category none → cabling",
    ],
  );
});
