// The baseline for comparison: one model that has the agents' read access
// and handles a request alone.
import { generateText, hasToolCall, isStepCount, tool, type ToolSet } from "ai";
import * as z from "zod";
import { FINDING_SEVERITY, Verdict } from "../../contracts/purchasing/draft.ts";
import type { ModelSpec } from "../../contracts/workspace/models.ts";
import { getModelSecretName } from "../../contracts/workspace/secrets.ts";
import type { SuiteResult } from "../../contracts/workspace/verification.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { createCatalogueSearch } from "../../functions/agents/intake/items.ts";
import { createModelClient } from "../../lib/models/provider.ts";
import { toDataBlock, UNTRUSTED_DATA_INSTRUCTION } from "../../lib/models/untrusted-data.ts";
import { listSanctionsHits } from "../../lib/purchasing/supplier/suppliers.ts";
import { getWorkspaceIndex } from "../../lib/purchasing/workspace/workspace-index.ts";
import { normalizeName } from "../../lib/values/names.ts";
import { MINUTE_MS } from "../../lib/values/time.ts";
import { listMismatches } from "./expected-result.ts";
import { measureRate, type UsageSample } from "./rates.ts";
import type { CaseRun } from "./runs.ts";
import type { ModelKeys } from "./secrets.ts";
import { buildSuite, getRunUsage } from "./suites.ts";

const MAX_STEPS = 15;
const TIMEOUT_MS = 5 * MINUTE_MS;
const MAX_OUTPUT_TOKENS = 4000;

const INSTRUCTIONS = `You turn a purchase request into draft orders, judge them, and name who signs.
Look up what you need, then call submit once. If an item or its quantity is unclear, submit a question and no drafts.
Raise a quantity to the row's minimum and to a multiple of its pack. A row with fromQuantity applies from that quantity as raised.
With no supplier named, the row that makes the line cheapest in the company's currency wins. Blocked suppliers and expired prices come last.
A line's net is quantity times price less discount, rounded half up to the currency's minor unit.
There is one draft for each supplier and currency, in the order of the lines. Add the supplier's freight to it where its goods, in the supplier's currency, come to less than freeFrom.
Tax is the row's, or else the company's. It is computed for each rate on the summed nets, and then rounded. Write amounts with their currency's decimals.
Budgets and limits go by the whole net in the company's currency, and "above" is strictly above.
The approvers are the steps whose conditions all hold, in order, or else a buyer. Nobody signs their own request.
The outcome is block if a finding blocks, review if there is any other finding, and otherwise pass. The findings are: ${JSON.stringify(FINDING_SEVERITY)}.
${UNTRUSTED_DATA_INSTRUCTION}`;

const Submission = z.object({
  questions: z.array(z.string()),
  drafts: z.array(
    z.object({
      supplier: z.string().describe("Its id, or its name if it is not on file"),
      currency: z.string(),
      net: z.string(),
      total: z.string(),
    }),
  ),
  outcome: Verdict.shape.outcome.nullish(),
  approvers: z.array(z.string()).describe("Roles, in signing order"),
});
type Submission = z.infer<typeof Submission>;

function createReadTools(workspace: Workspace): ToolSet {
  const workspaceIndex = getWorkspaceIndex(workspace);
  const findItems = createCatalogueSearch(workspace);
  const nameInput = z.object({ name: z.string() });
  const { currency, tax, rates, approvals, quotes } = workspace.settings;
  return {
    find_items: tool({
      description: "The catalogue's rows for a sku, or for the items most like a description.",
      inputSchema: nameInput,
      execute: async ({ name }) =>
        (await findItems(name)).candidates.flatMap(({ sku }) => workspaceIndex.listOffers(sku)),
    }),
    read_supplier: tool({
      description: "A supplier on file, by id or name, and its hits on the sanctions lists.",
      inputSchema: nameInput,
      execute: ({ name }) => ({
        onFile: workspaceIndex.findSupplier(name) ?? null,
        hits: listSanctionsHits({ supplier: name, supplierName: name }, workspace).slice(0, 5),
      }),
    }),
    read_budgets: tool({
      description: "A cost centre's budgets.",
      inputSchema: nameInput,
      execute: ({ name }) =>
        workspace.budgets.filter(
          ({ costCentre }) => normalizeName(costCentre) === normalizeName(name),
        ),
    }),
    read_people: tool({
      description: "The people with this id or role.",
      inputSchema: nameInput,
      execute: ({ name }) =>
        workspace.people.filter(({ id, roles }) => id === name || roles.includes(name)),
    }),
    read_rules: tool({
      description: "The company's currency, tax, exchange rates, approval steps and quotes rule.",
      inputSchema: z.object({}),
      execute: () => ({ currency, tax, rates, approvals, quotes }),
    }),
  };
}

/** Grades the team and the single agent on the same fields: order totals, outcome and approvers. */
function isCorrectSubmission(
  { expected, mayAsk }: CaseRun,
  submission: Submission | undefined,
): boolean {
  if (!submission) return false;
  const { drafts = [], verdict, approvers = [] } = expected ?? {};
  if (submission.questions.length > 0) return mayAsk === true || !verdict;
  const expectedSubmission = {
    drafts: drafts.map(({ supplier, currency, net, total }) => ({
      supplier,
      currency,
      net,
      total,
    })),
    outcome: verdict?.outcome,
    approvers: approvers.map(({ role }) => role),
  };
  return Boolean(verdict) && listMismatches(expectedSubmission, submission).length === 0;
}

const toTeamSubmission = ({ view }: CaseRun): Submission => ({
  questions: view.questions.map(({ text }) => text),
  drafts: view.drafts,
  outcome: view.verdict?.outcome,
  approvers: view.approvers.map(({ role }) => role),
});

interface BaselineOptions {
  workspace: Workspace;
  today: string;
  spec: ModelSpec;
  keys: ModelKeys;
}

/**
 * Runs the single agent on the cases in `runs`,
 * and returns the team's suite and the single agent's.
 */
export async function compareWithSingleAgent(
  runs: CaseRun[],
  options: BaselineOptions,
): Promise<SuiteResult[]> {
  const { workspace, today, spec, keys } = options;
  const model = await createModelClient(spec, {
    getApiKey: async (host) => keys[getModelSecretName(host)]?.apiKey,
  });
  const submit = tool({ description: "Hand in your answer.", inputSchema: Submission });
  const tools = { ...createReadTools(workspace), submit };

  async function runSingleAgent(run: CaseRun): Promise<UsageSample & { isRight: boolean }> {
    const startTime = performance.now();
    const { toolCalls, totalUsage } = await generateText({
      model,
      tools,
      instructions: INSTRUCTIONS,
      prompt: toDataBlock("request", JSON.stringify({ today, requester: run.by, ...run.ask })),
      stopWhen: [hasToolCall("submit"), isStepCount(MAX_STEPS)],
      maxOutputTokens: MAX_OUTPUT_TOKENS,
      abortSignal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const { inputTokens = 0, outputTokens = 0 } = totalUsage;
    const submitCall = toolCalls.find(({ toolName }) => toolName === "submit");
    return {
      isRight: isCorrectSubmission(run, Submission.safeParse(submitCall?.input).data),
      tokens: inputTokens + outputTokens,
      microdollars: Math.ceil(inputTokens * spec.price.input + outputTokens * spec.price.output),
      latencyMs: performance.now() - startTime,
    };
  }

  const attempts: Awaited<ReturnType<typeof runSingleAgent>>[] = [];
  let incompleteReason: string | undefined;
  try {
    for (const run of runs) attempts.push(await runSingleAgent(run));
  } catch (error) {
    // An outage is not the agent's error, so the comparison covers only the cases before it.
    incompleteReason = `Its model failed after ${attempts.length} cases: ${(error as Error).message}`;
  }
  const comparedRuns = runs.slice(0, attempts.length);
  const teamResults = comparedRuns.map((run) => isCorrectSubmission(run, toTeamSubmission(run)));
  const singleAgentResults = attempts.map((result) => result.isRight);
  return [
    buildSuite("team", measureRate("right answers", teamResults), comparedRuns.map(getRunUsage)),
    buildSuite(
      "single agent",
      measureRate("right answers", singleAgentResults),
      attempts,
      incompleteReason,
    ),
  ];
}
