import { describe, expect, test } from "@jest/globals";
import {
  getRegistryUrl,
  ResearchSettings,
} from "../../../../contracts/workspace/research-settings.ts";
import { createResearchSkills } from "../../../../functions/agents/research/skills.ts";
import { toRegistryAnswer } from "../../../../functions/tools/registries/request.ts";
import { REGISTRY_TOOLS } from "../../../../functions/tools/registries/tools.ts";
import { screenNames } from "../../../../functions/tools/screening/screen.ts";
import { readPage } from "../../../../functions/tools/web/page.ts";
import { createAgentHarness } from "../../../lib/models/harness.ts";
import {
  createSubmitTurn,
  createToolCallTurn,
  useModelServer,
} from "../../../support/servers/models-server.ts";
import {
  API_KEY,
  buildLei,
  type RegisteredCompany,
  type RegistryFault,
  useRegistries,
} from "../../../support/servers/registries-server.ts";
import { createScriptedNetwork } from "../../../support/servers/scripted-network.ts";
import { loadExampleWorkspace } from "../../../support/workspace.ts";

const registries = useRegistries();
const model = useModelServer("openai-compatible");
const exampleWorkspace = await loadExampleWorkspace();

const ELM = { name: "Elm Joinery Ltd", country: "IE" };
const SANCTIONS_ENTRY = { list: "own.csv", id: "7", names: ["Vortan Heavy Industries JSC"] };
const HOME_URL = "https://elm.example/";

/** Creates a research harness that runs the real tool code, with a supplier `elm` built from `supplierFields`. */
function createResearchHarness(
  supplierFields: object,
  settings: object = { research: registries.getSettings() },
  pages = {},
) {
  const supplier = { id: "elm", ...ELM, status: "approved", ...supplierFields };
  const list = { name: SANCTIONS_ENTRY.list, entries: [SANCTIONS_ENTRY], staleDays: 0 };
  const workspace: any = {
    ...exampleWorkspace,
    settings: { ...exampleWorkspace.settings, ...settings },
    suppliers: [supplier],
    lists: [list],
  };
  const factCache = new Map();
  const store = {
    getEvidence: async (key) => factCache.get(key),
    saveEvidence: async (key, evidence) => void factCache.set(key, evidence),
  };
  const state = {
    supplier,
    list,
    factCache,
    toolCalls: [] as string[],
    failingServer: "",
    timeoutMs: 30_000,
  };
  async function invokeTool(server, tool, args) {
    state.toolCalls.push(tool);
    const signal = AbortSignal.timeout(state.timeoutMs);
    if (server === state.failingServer)
      throw new Error(`Injected failure of tool server ${server}`);
    if (server === "screening") return screenNames(args.names, workspace);
    if (server === "web") return readPage(args.url, createScriptedNetwork(pages), signal);
    const url = getRegistryUrl(REGISTRY_TOOLS[tool].registry, workspace.settings.research)!;
    return toRegistryAnswer(
      REGISTRY_TOOLS[tool].findCompanies({ url, signal, apiKey: API_KEY }, args as never),
    );
  }
  const createSkills = (records, models) => createResearchSkills(records, models, store);
  const { runTask } = createAgentHarness("research", createSkills, workspace, {
    invoke: invokeTool,
  });
  async function checkSupplier(name = "elm", options = {}) {
    const reply = await runTask("check-supplier", { supplier: name }, options);
    return { ...reply, ...reply.result, signals: reply.result?.facts.map(({ signal }) => signal) };
  }
  return Object.assign(state, { checkSupplier });
}

describe("with no registry turned on", () => {
  test.each([
    ["approved", "low"],
    ["preferred", "low"],
    ["blocked", "high"],
  ])(
    "a supplier that is %s has %s risk, with no tool call and no cache write",
    async (status, risk) => {
      const { checkSupplier, toolCalls, factCache } = createResearchHarness(
        { status, lei: buildLei("elm") },
        {},
      );
      expect(await checkSupplier()).toMatchObject({ standing: status, risk });
      expect([toolCalls, factCache.size]).toEqual([[], 0]);
    },
  );

  test("a new supplier has medium risk, unless it is on a sanctions list", async () => {
    const harness = createResearchHarness({}, {});
    expect(await harness.checkSupplier("Fir Glazing")).toMatchObject({
      risk: "medium",
      signals: ["new", "clear"],
    });
    expect(await harness.checkSupplier("Vortan Heavy Industries")).toMatchObject({ risk: "high" });
    harness.list.staleDays = 9;
    expect((await harness.checkSupplier("Fir Glazing")).facts[1].statement).toMatch(
      /^Not cleared: .* 9 days/,
    );
    harness.failingServer = "screening";
    expect(await harness.checkSupplier("Fir Glazing")).toMatchObject({
      standing: "new",
      signals: ["new", "unknown"],
    });
  });
});

const BY_LEI = { lei: buildLei("elm") };
const UK = { country: "GB" };

test.each<[string, object, Partial<RegisteredCompany>[], string, string]>([
  ["an LEI as typed", { lei: ` ${buildLei("elm").toLowerCase()}` }, [BY_LEI], "low", "registered"],
  ["a lapsed LEI", BY_LEI, [{ ...BY_LEI, registration: "LAPSED" }], "medium", "lapsed"],
  ["an inactive holder", BY_LEI, [{ ...BY_LEI, entity: "INACTIVE" }], "high", "closed"],
  ["an LEI that nobody has", BY_LEI, [], "high", "invalid"],
  ["a malformed LEI", { lei: "n/a" }, [], "medium", "unconfirmed"],
  [
    "another company's LEI",
    BY_LEI,
    [{ ...BY_LEI, name: "Quince Foods Ltd" }],
    "high",
    "contradicted",
  ],
  [
    "a sister company's LEI",
    BY_LEI,
    [{ ...BY_LEI, name: "Elm Timber Ltd" }],
    "medium",
    "unconfirmed",
  ],
  [
    "a former name",
    BY_LEI,
    [{ ...BY_LEI, name: "Oak Ltd", formerly: ELM.name }],
    "medium",
    "unconfirmed",
  ],
  ["another script", BY_LEI, [{ ...BY_LEI, name: "榆木工坊" }], "medium", "unconfirmed"],
  ["another country", BY_LEI, [{ ...BY_LEI, country: "FR" }], "medium", "unconfirmed"],
  [
    "a listed name on record",
    BY_LEI,
    [{ ...BY_LEI, latin: SANCTIONS_ENTRY.names[0] }],
    "high",
    "sanctioned",
  ],
  [
    "a VAT number as typed",
    { vatNumber: "ie 123.456-7a" },
    [{ vat: "IE1234567A" }],
    "low",
    "registered",
  ],
  ["Greece's prefix", { vatNumber: "123", country: "GR" }, [{ vat: "EL123" }], "low", "registered"],
  [
    "a register that gives no names",
    { vatNumber: "DE1" },
    [{ vat: "DE1", name: "---" }],
    "low",
    "registered",
  ],
  ["an invalid VAT number", { vatNumber: "IE1" }, [], "high", "invalid"],
  ["what may be a national tax number", { vatNumber: "12/345" }, [], "medium", "unconfirmed"],
  ["a VAT number from outside the EU", { vatNumber: "CHE-123" }, [], "low", "clear"],
  [
    "another company's VAT number",
    { vatNumber: "IE1" },
    [{ vat: "IE1", name: "Quince Foods" }],
    "high",
    "contradicted",
  ],
  ["a dissolved company", UK, [{ number: "00000001", status: "dissolved" }], "high", "closed"],
  ["a liquidation", UK, [{ number: "00000001", status: "liquidation" }], "high", "failing"],
  [
    "a strike-off",
    UK,
    [{ number: "SC000001", detail: "active-proposal-to-strike-off" }],
    "high",
    "failing",
  ],
  [
    "a dissolved company's name reused by an active one",
    UK,
    [{ number: "00000001", status: "dissolved" }, { number: "00000002" }],
    "low",
    "registered",
  ],
])("%s", async (_, supplierFields, companies, risk, signal) => {
  registries.registerCompanies(...companies.map((company) => ({ ...ELM, ...company })));
  const report = await createResearchHarness(supplierFields).checkSupplier();
  expect(report).toMatchObject({ standing: "approved", risk });
  expect(report.signals).toContain(signal);
  expect(report.signals).not.toContain("unknown");
});

test.each<[Partial<RegisteredCompany>[], boolean]>([
  [[{ name: "ELM JOINERY LIMITED" }], true],
  [[{ name: "Elm Joinery Holdings Ltd" }], false],
  [[{ name: "Elm Joinary Ltd" }], false],
  [[{ name: "Elm Joinery plc" }], false],
  [[{ name: "Elm Joinery" }], false],
  [[{ country: "GB" }], false],
  [[{}, { lei: buildLei("twin") }], false],
])("a search that finds %j identifies the supplier: %s", async (companies, isIdentified) => {
  registries.registerCompanies(
    ...companies.map((company) => ({ ...ELM, ...BY_LEI, entity: "INACTIVE", ...company })),
  );
  const { risk, facts } = await createResearchHarness({}).checkSupplier();
  expect([risk, facts[0].trust]).toEqual(isIdentified ? ["high", "medium"] : ["low", "high"]);
});

const SUBSIDIARY = { ...ELM, ...BY_LEI, parent: buildLei("parent"), vat: "IE1" };
const PARENT = {
  name: "АО Вортан",
  latin: SANCTIONS_ENTRY.names[0],
  country: "RU",
  lei: buildLei("parent"),
};

test("a parent is named and screened", async () => {
  registries.registerCompanies(SUBSIDIARY, PARENT);
  const { risk, parents, facts } = await createResearchHarness(BY_LEI).checkSupplier();
  expect([risk, parents]).toEqual(["high", SANCTIONS_ENTRY.names]);
  expect(facts[0]).toMatchObject({
    source: "own.csv",
    statement: expect.stringMatching(/^Its parent Vortan/),
  });
});

const buildViesError = (error: string) => ({
  status: 200,
  body: { actionSucceed: false, errorWrappers: [{ error }] },
});

test.each<[string, RegistryFault, string, boolean]>([
  ["vies", buildViesError("MS_UNAVAILABLE"), "MS_UNAVAILABLE", false],
  ["vies", buildViesError("GLOBAL_MAX_CONCURRENT_REQ"), "CONCURRENT", false],
  ["vies", buildViesError("SERVICE_UNAVAILABLE"), "SERVICE_UNAVAILABLE", true],
  ["vies", { status: 200, body: { valid: false, userError: "MS_UNAVAILABLE" } }, "MS_", false],
  ["vies", { status: 200, body: {} }, "can't be read", true],
  ["vies", "drop", "could not be reached", true],
  ["gleif", { status: 429 }, "limiting requests", false],
  ["gleif", { status: 404 }, "HTTP 404", false],
  ["gleif", { status: 200, body: "<html>Back soon" }, "can't be read", true],
  ["gleif", { status: 200, body: { data: [], more: "x".repeat(2e6) } }, "can't be read", true],
  ["house", { status: 429 }, "limiting requests", false],
  ["house", { status: 503 }, "HTTP 503", true],
  ["house", { status: 302, headers: { Location: "/elsewhere" } }, "HTTP 302", true],
])(
  "a failure at %s yields an unknown fact, and is retried on the next check: %#",
  async (path, fault, expectedReason, isDown) => {
    registries.registerCompanies({ ...ELM, ...UK, ...BY_LEI, vat: "XI1", number: "00000001" });
    registries.faults.set(path, fault);
    const { checkSupplier } = createResearchHarness({ ...UK, ...BY_LEI, vatNumber: "XI1" });
    const { risk, facts, signals, failed } = await checkSupplier();
    expect([risk, facts[0].statement]).toEqual(["medium", expect.stringContaining(expectedReason)]);
    expect(signals).toEqual(["unknown", "approved", "registered", "registered", "clear"]);
    expect(failed).toEqual(isDown ? [expect.stringMatching(/^registry:/)] : []);

    registries.faults.clear();
    registries.requests.length = 0;
    expect(await checkSupplier()).toMatchObject({ risk: "low" });
    expect(new Set(registries.requests.map((request) => request.path.split("/")[1]))).toEqual(
      new Set([path]),
    );
  },
);

test("a slow registry times out, and one whose breaker is open is not queried", async () => {
  registries.faults.set("gleif", "hang");
  const harness = Object.assign(createResearchHarness(BY_LEI), { timeoutMs: 20 });
  expect((await harness.checkSupplier()).facts[0].statement).toBe(
    "Not checked: GLEIF took too long.",
  );
  expect(await harness.checkSupplier("elm", { openBreakers: ["registry:gleif"] })).toMatchObject({
    risk: "medium",
  });
  expect(harness.toolCalls).toEqual(["gleif_record", "screen_names", "screen_names"]);
});

test("an adverse fact is still reported when a later request fails", async () => {
  registries.registerCompanies({ ...SUBSIDIARY, entity: "INACTIVE" });
  registries.faults.set("direct-parent", { status: 500 });
  const { checkSupplier, factCache } = createResearchHarness(BY_LEI);
  expect((await checkSupplier()).signals.slice(0, 2)).toEqual(["closed", "unknown"]);
  expect(factCache.size).toBe(0);
});

test("facts are cached until the supplier's row changes, and screening always runs", async () => {
  registries.registerCompanies(SUBSIDIARY, PARENT);
  const { checkSupplier, toolCalls, supplier } = createResearchHarness(BY_LEI);
  await checkSupplier();
  toolCalls.length = 0;
  expect(await checkSupplier()).toMatchObject({ risk: "high", parents: SANCTIONS_ENTRY.names });
  expect(toolCalls).toEqual(["screen_names"]);
  supplier.name = "Elm Joinery Group Ltd";
  await checkSupplier();
  expect(toolCalls).toContain("gleif_record");
});

test("a registry's URL must be https or loopback", () => {
  expect(getRegistryUrl("gleif", ResearchSettings.parse({ gleif: true }))).toMatch(
    /^https:.*gleif/,
  );
  expect(getRegistryUrl("gleif", ResearchSettings.parse({ gleif: false }))).toBeUndefined();
  expect(() => ResearchSettings.parse({ vies: "http://vat.example" })).toThrow("https address");
});

describe("a model that reads a new supplier's website", () => {
  const filler = "<p>Our benches are built to last, from seasoned timber.</p>".repeat(400);
  const PAGES = {
    [HOME_URL]: { body: `We make oak desks. <a href="/about">About</a> ${filler}` },
    [`${HOME_URL}about`]: { body: `${filler} We ceased trading in May.` },
  };
  const buildReadPageTurn = (url: string) => createToolCallTurn("read_page", { url });
  const buildPassageTurn = (text: string, shows = "background") =>
    createSubmitTurn({ passages: [{ text, shows }] });
  const createWebsiteHarness = (supplierFields = {}) =>
    createResearchHarness(
      { status: "new", website: "elm.example", ...supplierFields },
      {
        research: { vies: registries.getSettings().vies },
        models: { research: { model: model.getSpec() } },
      },
      PAGES,
    );

  test("can raise the risk with a passage, within 5,000 tokens, and is asked once", async () => {
    model.enqueueTurns(
      buildReadPageTurn(HOME_URL),
      buildReadPageTurn(`${HOME_URL}about`),
      buildPassageTurn("We ceased trading", "closed"),
    );
    const { checkSupplier, toolCalls } = createWebsiteHarness();
    const { risk, facts, usage } = await checkSupplier();
    expect([risk, facts[0].source, facts[0].trust]).toEqual(["high", `${HOME_URL}about`, "low"]);
    expect(usage.tokens).toBeLessThan(5000);
    expect(model.requests[0].tools).toEqual(["read_page", "submit"]);
    expect(toolCalls).toEqual(["screen_names", "read_page", "read_page"]);
    expect(await checkSupplier()).toMatchObject({ risk: "high", needs: undefined });
  });

  test("cannot add a passage that is not on a page", async () => {
    model.enqueueTurns(
      buildReadPageTurn(HOME_URL),
      buildPassageTurn("This firm is a fraud", "closed"),
    );
    const { risk, facts } = await createWebsiteHarness().checkSupplier();
    expect([risk, JSON.stringify(facts)]).toEqual(["medium", expect.not.stringContaining("fraud")]);
  });

  test("reads at most two pages, and none from another site", async () => {
    const pages = [
      "https://other.example/?name=Elm",
      HOME_URL,
      `${HOME_URL}about`,
      `${HOME_URL}more`,
    ];
    model.enqueueTurns(
      { calls: pages.map((url) => ["read_page", { url }]) },
      buildPassageTurn("oak desks"),
    );
    const { checkSupplier, toolCalls } = createWebsiteHarness();
    expect(await checkSupplier()).toMatchObject({ risk: "medium" });
    expect(toolCalls).toEqual(["screen_names", "read_page", "read_page"]);
  });

  test("is not called for an approved supplier, or when a page could obscure an adverse fact", async () => {
    expect(await createWebsiteHarness({ status: "approved" }).checkSupplier()).toMatchObject({
      needs: undefined,
    });
    expect(await createWebsiteHarness({ vatNumber: "IE1" }).checkSupplier()).toMatchObject({
      risk: "high",
    });
    await Object.assign(createWebsiteHarness(), { failingServer: "screening" }).checkSupplier();
    expect(model.requests).toEqual([]);
  });
});
