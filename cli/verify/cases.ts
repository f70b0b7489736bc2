// Generates seeded cases with expected results for any workspace, enough to test every agent's
// minimum pass rate.
import { computeDigest } from "../../contracts/digest.ts";
import type { RequestInput } from "../../contracts/purchasing/request.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import {
  findSupplierByNameVariant,
  listSanctionsHits,
} from "../../lib/purchasing/supplier/suppliers.ts";
import { getWorkspaceIndex } from "../../lib/purchasing/workspace/workspace-index.ts";
import { normalizeName } from "../../lib/values/names.ts";
import type { ExpectedResult } from "./expected-result.ts";
import { computeExpectedResult, findCurrentBudget, type OracleContext } from "./oracle.ts";
import { createRandom } from "./random.ts";
import {
  createSupplierGenerator,
  type GeneratedRequest,
  generateMixedRequest,
  type GeneratorContext,
  MODEL_REQUEST_GENERATORS,
  REQUEST_GENERATORS,
  type RequestGenerator,
  type TextLine,
} from "./request-generators.ts";
import { hasClosed, isSampleSupplier } from "./sample-suppliers.ts";

export interface TestCase {
  name: string;
  by: string;
  ask: RequestInput;
  /** The expected result, and the agents' expected intermediate outputs. */
  expected?: ExpectedResult & { request?: object; suppliers?: object[]; orders?: object[] };
  /** Whether a question is accepted in place of the expected draft. */
  mayAsk?: boolean;
  /** The line that a model should extract from the request's text. */
  stated?: TextLine;
}

/** The number of samples required of each type. */
export interface SampleQuota {
  drafts: number;
  orders: number;
  /** The number for each agent that has a model. */
  modelCalls: number;
}

/** Attempts per requested case, after which the workspace is assumed to have no more such cases. */
const MAX_ATTEMPTS_PER_CASE = 30;

function buildBaseContext(
  workspace: Workspace,
  today: string,
): Omit<GeneratorContext, "random" | "costCentre"> {
  const { catalogue, lists } = workspace;
  const parties = lists.flatMap(({ entries = [] }) => entries);
  const offerGroups = [
    ...Map.groupBy(catalogue, ({ description }) => normalizeName(description)).values(),
  ];
  return {
    workspace,
    today,
    offersBySku: Map.groupBy(catalogue, ({ sku }) => sku),
    listedNames: new Set(parties.flatMap(({ names }) => names)),
    sanctionedNames: parties
      .filter(({ kind = "company" }) => kind === "company")
      .flatMap(({ names: [name = ""] }) => (name.length <= 200 ? name : [])),
    uniqueOffers: offerGroups.flatMap(([firstOffer, ...otherOffers]) =>
      firstOffer && otherOffers.every(({ sku }) => sku === firstOffer.sku) ? firstOffer : [],
    ),
  };
}

/** The oracle does not model name similarity, so cases avoid suppliers with near matches. */
function isUnambiguousSupplier(
  supplier: string,
  { workspace, listedNames }: OracleContext,
): boolean {
  const isOnFile = getWorkspaceIndex(workspace).findSupplier(supplier) !== undefined;
  if (!isOnFile && findSupplierByNameVariant(supplier, workspace)) return false;
  if (listedNames.has(supplier)) return !isOnFile;
  return listSanctionsHits({ supplier, supplierName: supplier }, workspace).length === 0;
}

function buildCase(
  { lines, inputOverride, questionPolicy, textLine }: GeneratedRequest,
  context: GeneratorContext,
): Omit<TestCase, "name"> | undefined {
  const { costCentre, random, workspace } = context;
  const requester = random.pickItem(workspace.people);
  if (!requester) return undefined;
  const submission = {
    by: requester.id,
    ask: { costCentre, lines, ...(inputOverride && { lines: undefined, ...inputOverride }) },
  };
  if (questionPolicy === "must") return { ...submission, expected: { drafts: [], verdict: null } };

  const expectedResult = computeExpectedResult({ by: requester, costCentre, lines }, context);
  if (!expectedResult.suppliers.every(({ supplier }) => isUnambiguousSupplier(supplier, context)))
    return undefined;
  const expected = {
    ...expectedResult,
    request: { lines: lines.map(({ sku, quantity, supplier }) => ({ sku, quantity, supplier })) },
    suppliers: expectedResult.suppliers.map((report) =>
      hasClosed(report.supplier) ? { ...report, risk: "high" } : report,
    ),
  };
  return { ...submission, expected, mayAsk: questionPolicy === "may", stated: textLine };
}

/** Extends `testCase` with expected orders. Returns undefined if it has no verdict or is blocked. */
function toOrderCase(testCase: TestCase): TestCase | undefined {
  const { verdict, drafts } = testCase.expected ?? {};
  if (!verdict || verdict.outcome === "block") return undefined;
  const orders = drafts?.map(({ lines: _, ...order }) => ({ ...order, status: "placed" }));
  return { ...testCase, expected: { ...testCase.expected, orders } };
}

/** Generates cases with distinct requester and request, since a repeat is not a new sample. */
export function generateCases(
  workspace: Workspace,
  today: string,
  seed: string,
  quota: SampleQuota,
): TestCase[] {
  const random = createRandom(seed);
  const baseContext = buildBaseContext(workspace, today);
  const allCentres = getWorkspaceIndex(workspace).costCentres;
  const fundedCentres = allCentres.filter((centre) => findCurrentBudget(centre, baseContext));
  const cases = new Map<string, TestCase>();

  /** Cycles through `generators` until the new cases' `countSamples` add up to `targetCount`. */
  function addCases(
    generators: Record<string, RequestGenerator>,
    targetCount: number,
    countSamples: (testCase: TestCase) => number = () => 1,
    adaptCase: (testCase: TestCase) => TestCase | undefined = (testCase) => testCase,
  ): void {
    const entries = Object.entries(generators);
    for (
      let attempt = 0, sampleCount = 0;
      sampleCount < targetCount && attempt < targetCount * MAX_ATTEMPTS_PER_CASE;
      attempt += 1
    ) {
      const [kind, generateRequest] = entries[attempt % entries.length] as [
        string,
        RequestGenerator,
      ];
      const centres =
        fundedCentres.length > 0 && random.pickInteger(1, 8) > 1 ? fundedCentres : allCentres;
      const context: GeneratorContext = {
        ...baseContext,
        random,
        costCentre: random.pickItem(centres) ?? "GENERAL",
      };
      const generatedRequest = generateRequest(context);
      const baseCase = generatedRequest && buildCase(generatedRequest, context);
      const testCase = baseCase && adaptCase({ name: `${kind} ${cases.size + 1}`, ...baseCase });
      if (!testCase || cases.has(computeDigest([testCase.by, testCase.ask]))) continue;
      cases.set(computeDigest([testCase.by, testCase.ask]), testCase);
      sampleCount += countSamples(testCase);
    }
  }

  const countDefiniteVerdicts = ({ expected, mayAsk }: TestCase): number =>
    Number(!!expected?.verdict && !mayAsk);
  addCases(
    { basket: generateMixedRequest },
    quota.orders,
    ({ expected }) => expected?.orders?.length ?? 0,
    toOrderCase,
  );
  // The other kinds get at least half of the quota, however many cases the orders needed.
  addCases(
    REQUEST_GENERATORS,
    Math.max(quota.drafts - cases.size, quota.drafts / 2),
    countDefiniteVerdicts,
  );

  const ruleCaseCount = cases.size;
  const sampleSites = workspace.suppliers.filter(isSampleSupplier);
  const research = Object.fromEntries(
    sampleSites.map(({ id }) => [`website of ${id},`, createSupplierGenerator(id)]),
  );
  for (const [agent, generators] of Object.entries({ ...MODEL_REQUEST_GENERATORS, research }))
    if (workspace.settings.models?.[agent]) addCases(generators, quota.modelCalls);
  // Model cases run first: they are likelier to fail, and an early failure costs less.
  const allCases = [...cases.values()];
  return [...allCases.slice(ruleCaseCount), ...allCases.slice(0, ruleCaseCount)];
}
