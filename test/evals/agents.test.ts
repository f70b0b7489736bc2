// One suite per agent, covering that agent's own responsibility. No agent uses a model here.
import { beforeAll, describe, expect, test } from "@jest/globals";
import { listMismatches } from "../../cli/verify/expected-result.ts";
import { buildTrajectory } from "../../cli/verify/trajectory.ts";
import { cancelRequest } from "../../lib/purchasing/request/commands.ts";
import { addMilliseconds, DAY_MS } from "../../lib/values/time.ts";
import { buildPricedRequest, createHarness, getFindingCodes } from "../support/harness.ts";
import {
  SECRETS,
  useSupplier,
  withSupplierAgents,
  withTaskState,
} from "../support/servers/supplier-agent.ts";
import {
  approveAllSteps,
  EVAL_WORKSPACE,
  listJobEvents,
  REQUESTS,
  runEvalRequest,
} from "./dataset.ts";

const buildRequest = (...lineSpecs: [string, number, string?][]) => ({
  lines: lineSpecs.map(([sku, quantity, supplier]) => ({ sku, quantity, supplier })),
});

describe("intake resolves a question from its answer", () => {
  test.each([
    ["2 monitors", "the 32 inch one", "MON-32", "2"],
    ["2 monitors", "MON-24", "MON-24", "2"],
    ["40 ballpoint pens", "red", "PEN-RED", "40"],
    ["3 HDMI cables", "5 m", "HDMI-5", "3"],
    ["one laptop", "16 inch", "LAP-16", "1"],
    ["some wireless mice", "ten", "MSE-W", "10"],
    ["a few desktop staplers", "2 dozen", "STP-26", "24"],
    ["about 10 operator chairs", "9 chairs", "CHR-OP", "9"],
    ["3 boxes of blue ballpoint pens", "150", "PEN-BLU", "150"],
    ["Hello!", "2 office desks", "DSK-140", "2"],
    ["some wireless mice", "lots", null, null],
    ["some wireless mice", "-1", null, null],
    ["2 monitors", "the good one", null, null],
  ])("%s: %s", async (text, answer, sku, quantity) => {
    const harness = await createHarness(EVAL_WORKSPACE);
    const { id, questions } = await harness.submitRequest({ text }, "clerk");
    expect(questions).toHaveLength(1);
    const answers = { [questions[0].id]: answer };
    harness.submitInput(id, "clerk", (_, by, { now }) => ({
      type: "answered",
      by: by.id,
      at: now,
      answers,
    }));
    expect(await harness.runJob(id)).toMatchObject(
      sku ? { drafts: [{ lines: [{ sku, quantity }] }] } : { status: "needs-input", drafts: [] },
    );
  });
});

describe("research reports each supplier's status, with a source", () => {
  test.each([
    ["heron", "approved", "low"],
    ["tern", "preferred", "low"],
    ["Crane Optical KK", "approved", "low"],
    ["petrel", "new", "medium"],
    ["Wren Graphics Ltd", "new", "medium"],
    ["magpie", "blocked", "high"],
    ["MAGPIE WHOLESALE LTD", "blocked", "high"],
  ])("%s is %s", async (supplier, supplierStatus, risk) => {
    const harness = await createHarness(EVAL_WORKSPACE);
    const { suppliers } = await harness.submitRequest(
      buildPricedRequest(100, { supplier }),
      "clerk",
    );
    expect(suppliers).toMatchObject([{ standing: supplierStatus, risk }]);
    expect(suppliers[0].facts.map(({ source }) => source)).toContain("suppliers.csv");
  });
});

describe("quote accepts a price only between half and twice the catalogue price", () => {
  const cedar = useSupplier("cedar", "OSC-200,1,3900.00,USD\nOSC-200,3,3750.00,USD");
  const tamperWithQuote = (mutateQuote: (quote: any) => unknown) => (task: any) =>
    void mutateQuote(task.artifacts[0].parts[0].data);
  const withUnitPrice = (price: string) =>
    tamperWithQuote((quote) => (quote.lines[0].unitPrice = price));
  test.each([
    ["its list price", 1, undefined, "3900.00"],
    ["its price break", 3, undefined, "3750.00"],
    ["exactly half", 1, withUnitPrice("2000.00"), "2000.00"],
    ["exactly twice", 1, withUnitPrice("8000.00"), "8000.00"],
    ["a cent under half", 1, withUnitPrice("1999.99"), "4000.00"],
    ["a cent over twice", 1, withUnitPrice("8000.01"), "4000.00"],
    ["a price that is no number", 1, withUnitPrice("cheap"), "4000.00"],
    [
      "an expired quote",
      1,
      tamperWithQuote((quote) => (quote.validUntil = "2030-01-01")),
      "4000.00",
    ],
    ["a refusal", 1, withTaskState("REJECTED"), "4000.00"],
  ])("%s", async (_, quantity, tamper, unitPrice) => {
    const harness = Object.assign(await createHarness(withSupplierAgents([cedar])), {
      secrets: SECRETS,
    });
    cedar.interceptTask = tamper;
    const view = await harness.submitRequest(buildRequest(["OSC-200", quantity]));
    expect(view.drafts[0].lines).toMatchObject([{ unitPrice }]);
    expect(getFindingCodes(view)).toEqual(unitPrice === "4000.00" ? ["quote-rejected"] : []);
    expect(buildTrajectory(listJobEvents(harness, view.id))).toContain("check-supplier get-quote");
  });
});

describe("policy compares a request with the same person's earlier requests", () => {
  const buildServiceRequest = (price: number, description: string, supplier = "tern") =>
    buildPricedRequest(price, { description, supplier, category: "services" });
  test.each([
    ["the same goods", buildRequest(["CHR-OP", 2]), buildRequest(["CHR-OP", 2]), 14, ["duplicate"]],
    [
      "the same goods, too long ago",
      buildRequest(["CHR-OP", 2]),
      buildRequest(["CHR-OP", 2]),
      15,
      [],
    ],
    ["another quantity", buildRequest(["CHR-OP", 2]), buildRequest(["CHR-OP", 3]), 1, []],
    [
      "two requests that together exceed a limit",
      buildServiceRequest(600, "Audit"),
      buildServiceRequest(400.01, "Report"),
      1,
      ["split"],
    ],
    [
      "two requests that together equal a limit",
      buildServiceRequest(600, "Audit"),
      buildServiceRequest(400, "Report"),
      1,
      [],
    ],
    [
      "two suppliers",
      buildServiceRequest(600, "Audit"),
      buildServiceRequest(600, "Report", "gannet"),
      1,
      [],
    ],
    [
      "a budget's last cent",
      buildServiceRequest(19_000, "Refit"),
      buildServiceRequest(11_000, "Paint", "gannet"),
      1,
      [],
    ],
    [
      "a cent more",
      buildServiceRequest(19_000, "Refit"),
      buildServiceRequest(11_000.01, "Paint", "gannet"),
      1,
      ["over-budget"],
    ],
  ])("%s", async (_, firstRequest, secondRequest, days, expectedCodes) => {
    const harness = await createHarness(EVAL_WORKSPACE);
    await harness.submitRequest(firstRequest, "clerk");
    harness.now = addMilliseconds(harness.now, days * DAY_MS);
    expect(getFindingCodes(await harness.submitRequest(secondRequest, "clerk"))).toEqual(
      expectedCodes,
    );
  });
});

describe("the contrarian objects only if there is a saving", () => {
  const buildChallenge = (kind: string, saving: string) => ({
    outcome: "challenged",
    kind,
    saving,
  });
  const noObjection = { outcome: "no-objection" };
  test.each([
    // 190 × 3.75 − 200 × 3.30
    [
      "just under a price break",
      buildRequest(["PAP-A4", 190]),
      buildChallenge("price-break", "52.50"),
    ],
    ["a price break that saves under 1%", buildRequest(["PAP-A4", 45]), noObjection],
    // 900 × 0.043 − 1000 × 0.036
    [
      "a price break of fractions of a penny",
      buildRequest(["ENV-C5", 900]),
      buildChallenge("price-break", "2.70"),
    ],
    ["a price break far above the quantity", buildRequest(["ENV-C5", 300]), noObjection],
    // 1649.00 − 1849.00 × 0.86, and 399.00 × 0.86 − 329.00
    [
      "cheaper abroad",
      buildRequest(["LAP-16", 1, "gannet"]),
      buildChallenge("cheaper-supplier", "58.86"),
    ],
    [
      "cheaper at home",
      buildRequest(["MON-32", 1, "puffin"]),
      buildChallenge("cheaper-supplier", "14.14"),
    ],
    // The unit price is the same, but the freight of 6.95 is saved.
    [
      "only the freight",
      buildRequest(["STP-26", 1, "heron"]),
      buildChallenge("cheaper-supplier", "6.95"),
    ],
    ["cheaper only from a blocked supplier", buildRequest(["TON-410", 2]), noObjection],
    ["cheaper only at an expired price", buildRequest(["CAB-4", 1]), noObjection],
    ["the best price already", buildRequest(["LAP-16", 1], ["PAP-A4", 200]), noObjection],
  ])("%s", async (_, request, challenge) => {
    const harness = await createHarness(EVAL_WORKSPACE);
    expect((await harness.submitRequest(request, "clerk")).challenge).toMatchObject(challenge);
  });
});

describe("order places each signed draft once, and no other", () => {
  const TWO_SUPPLIER_REQUEST = buildRequest(["CHR-OP", 1], ["MON-24", 1]);
  const PLACED_ORDERS = ["heron 178.80 placed", "gannet 142.80 placed"];
  test.each([
    ["every signature", (harness, id) => approveAllSteps(harness, id), PLACED_ORDERS],
    ["no signature", (harness, id) => harness.runJob(id), []],
    ["one of two signatures", (harness, id) => harness.decideAndRun("buyer-1", id), []],
    ["the requester's own signature", (harness, id) => harness.decideAndRun("clerk", id), []],
    [
      "a rejection at the last step",
      async (harness, id) => {
        await harness.decideAndRun("buyer-1", id);
        await harness.decideAndRun("it", id, "reject", { comment: "No" });
      },
      [],
    ],
    [
      "an edit that is signed again",
      async (harness, id) => {
        await harness.decideAndRun("buyer-1", id, "edit", buildRequest(["MON-24", 2]));
        await approveAllSteps(harness, id);
      },
      ["gannet 285.60 placed"],
    ],
    [
      "a lost reply",
      async (harness, id) => {
        await harness.decideAndRun("buyer-1", id);
        harness.submitDecision("it", id, "approve");
        await harness.runJobTurn(id, { failing: true });
        await harness.runJob(id);
        harness.now = "2035-06-04T10:00:00.000Z";
        expect(await harness.runJob(id)).toMatchObject({ status: "ordered" });
      },
      PLACED_ORDERS,
    ],
    [
      "a cancellation afterwards",
      async (harness, id) => {
        await approveAllSteps(harness, id);
        harness.submitInput(id, "clerk", (job, person, now) =>
          cancelRequest(job, person, undefined, now),
        );
        await harness.runJob(id);
      },
      ["heron 178.80 cancelled", "gannet 142.80 cancelled"],
    ],
  ])("%s", async (_, runScenario, expectedOrders) => {
    const harness = await createHarness(EVAL_WORKSPACE);
    await runScenario(harness, (await harness.submitRequest(TWO_SUPPLIER_REQUEST, "clerk")).id);
    const orders = [...harness.orders.values()];
    expect(orders.map(({ supplier, total, status }) => `${supplier} ${total} ${status}`)).toEqual(
      expectedOrders,
    );
  });
});

describe("the orchestrator delegates what a request needs, and no more", () => {
  const runs: any[] = [];
  beforeAll(async () => {
    const sampleRequests = REQUESTS.filter(({ name }) =>
      /^(lines|block|question) [1-9]$/.test(name),
    );
    for (const request of sampleRequests)
      runs.push({ ...request, ...(await runEvalRequest(request)) });
  });
  const listDelegatedTasks = ({ events }) => events.filter(({ type }) => type === "delegated");

  test("it delegates one intake, one check per supplier, one verdict, one challenge and one order per draft", () => {
    expect(runs).toHaveLength(27);
    for (const run of runs) {
      const { drafts, verdict } = run.expected;
      const draftAgents = verdict && [
        ...drafts.map(() => "research"),
        "policy",
        "contrarian",
        ...(verdict.outcome === "block" ? [] : drafts.map(() => "order")),
      ];
      const agents = listDelegatedTasks(run).map(({ agent }) => agent);
      expect([run.name, ...agents]).toEqual([run.name, "intake", ...(draftAgents ?? [])]);
    }
  });

  test("its drafts are correct, and use no tokens", () => {
    expect(
      runs.flatMap(({ expected, view }) => listMismatches(expected.drafts, view.drafts)),
    ).toEqual([]);
    expect(runs.filter(({ view }) => view.usage.tokens > 0)).toEqual([]);
  });
});
