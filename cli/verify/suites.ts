// Aggregates runs into suites of rates: one for each agent,
// one for the team and one for past requests.
import { type AgentName, agentRegistry } from "../../contracts/agents/agent-registry.ts";
import { GROUNDED_POSTCONDITION } from "../../contracts/governance/compliance.ts";
import { type AgentRegistry, getPostconditions } from "../../contracts/governance/registry-spec.ts";
import type { ReturnedEvent } from "../../contracts/governance/state.ts";
import type { Evaluation, PassRate, SuiteResult } from "../../contracts/workspace/verification.ts";
import type { Settings } from "../../contracts/workspace/workspace.ts";
import type { SampleQuota } from "./cases.ts";
import { listMismatches } from "./expected-result.ts";
import { gradeRun, hasQuestions, listHaltErrors } from "./grading.ts";
import { HELPFULNESS_CHECKS } from "./helpfulness.ts";
import {
  computeMinSamples,
  measureRate,
  requireRate,
  requireRateWithConfidence,
  summarizeCost,
  type UsageSample,
} from "./rates.ts";
import type { CaseRun } from "./runs.ts";
import { buildTrajectory, isTrajectoryAllowed } from "./trajectory.ts";

const registry: AgentRegistry = agentRegistry;

/** The minimum rate of correct results for whole requests, generated or past. */
const MIN_CORRECT_RATE = 0.9;
/** The orchestrator has no postconditions, so it must meet the target for drafts within policy. */
const MIN_CORRECT_DRAFT_RATE = 0.98;
/** Sizes the sample so that a model can be wrong twice and still pass. */
const ASSUMED_MODEL_RATE = 0.97;
/** This is low, because an unhelpful model costs only a question, and the checks are heuristic. */
const MIN_HELPFUL_RATE = 0.7;

/** An agent's results must meet the highest minimum pass rate among its postconditions. */
function getMinPassRate(agent: AgentName): number {
  const bounds = Object.values(getPostconditions(registry, agent)).map(({ bound }) => bound);
  return bounds.length > 0 ? Math.max(...bounds) : MIN_CORRECT_DRAFT_RATE;
}

/** Returns `samples` for each type if given, else the fewest with which every agent can pass. */
export const computeSampleQuota = (samples?: number): SampleQuota => ({
  drafts:
    samples ??
    computeMinSamples(Math.max(getMinPassRate("policy"), getMinPassRate("orchestrator"))),
  orders: samples ?? computeMinSamples(getMinPassRate("order")),
  modelCalls:
    samples ?? Math.ceil(1.2 * computeMinSamples(GROUNDED_POSTCONDITION.bound, ASSUMED_MODEL_RATE)),
});

type CompletedTask = ReturnedEvent & { skill: string; isFunded: boolean };

/**
 * Returns the result of each task of `agent`, or of all agents. `isFunded` marks a task that
 * follows a `needs-budget` result, and so has a model budget.
 */
function listCompletedTasks({ events }: CaseRun, agent?: string): CompletedTask[] {
  const delegationsByTask = new Map(
    events.flatMap((event) => (event.type === "delegated" ? [[event.task, event] as const] : [])),
  );
  const keysRequestingBudget = new Set<string>();
  return events.flatMap((event) => {
    if (event.type !== "returned" || event.agent !== (agent ?? event.agent)) return [];
    const { key = "", skill = "" } = delegationsByTask.get(event.task) ?? {};
    const isFunded = keysRequestingBudget.has(key);
    if (event.code === "needs-budget") keysRequestingBudget.add(key);
    return event.code === "needs-budget" ? [] : { ...event, skill, isFunded };
  });
}

const toUsageSamples = (tasks: CompletedTask[]): UsageSample[] =>
  tasks.map(({ usage, latencyMs }) => ({ ...usage, latencyMs }));

/** Returns the total usage of the whole job. */
export const getRunUsage = (run: CaseRun): UsageSample => ({
  ...summarizeCost(toUsageSamples(listCompletedTasks(run))),
  latencyMs: run.latencyMs,
});

const isPostconditionMet = (task: CompletedTask, postcondition: string): boolean =>
  ["result", "partial"].includes(task.outcome) && !task.broken?.includes(postcondition);

/** Whether the model responded. An agent's fallback to its rules must not count as the model's work. */
const hasModelResponse = ({ usage, failed = [] }: CompletedTask): boolean =>
  Boolean(usage.tokens) && !failed.some((circuit) => circuit.startsWith("model:"));

function computePostconditionRates(agent: AgentName, tasks: CompletedTask[]): PassRate[] {
  return Object.entries(getPostconditions(registry, agent)).flatMap(
    ([name, { description, bound }]) => {
      const applicableTasks = tasks.filter(
        ({ skill }) => registry.agents[agent]?.skills[skill]?.clauses?.[name],
      );
      const samples =
        description === GROUNDED_POSTCONDITION.description
          ? applicableTasks
              .filter((task) => task.isFunded)
              .map((task) => hasModelResponse(task) && isPostconditionMet(task, name))
          : applicableTasks.map((task) => isPostconditionMet(task, name));
      return requireRateWithConfidence(`clause ${name}`, samples, bound);
    },
  );
}

/** `incompleteReason` means that a required measurement had no cases, so the suite can't pass. */
export function buildSuite(
  name: string,
  rates: PassRate[],
  usageSamples: UsageSample[],
  incompleteReason?: string,
): SuiteResult {
  const results = [...rates.map(({ result }) => result), incompleteReason && "too-few"];
  const result =
    (["failed", "too-few"] as const).find((candidate) => results.includes(candidate)) ?? "passed";
  return { name, result, rates, cost: summarizeCost(usageSamples), note: incompleteReason };
}

const buildSkippedSuite = (name: string, note: string): SuiteResult => ({
  ...buildSuite(name, [], []),
  result: "not-run",
  note,
});

const hasUsedModel = (run: CaseRun, agent: AgentName): boolean =>
  listCompletedTasks(run, agent).some(({ isFunded }) => isFunded);

const checkHelpfulness = (run: CaseRun, agent: AgentName): string[] | undefined =>
  hasUsedModel(run, agent) ? HELPFULNESS_CHECKS[agent]?.(run) : undefined;

function buildAgentSuite(
  agent: AgentName,
  generatedRuns: CaseRun[],
  pastRuns: CaseRun[],
  { models }: Settings,
): SuiteResult {
  if (agent === "quote") return buildSkippedSuite(agent, "No supplier's agent is asked.");
  const listCorrectness = (runs: CaseRun[]): boolean[] =>
    runs
      .flatMap(gradeRun)
      .flatMap((grade) => (grade.agent === agent ? grade.errors.length === 0 : []));
  const modelRuns = generatedRuns.filter((run) => hasUsedModel(run, agent));
  const helpfulnessSamples = generatedRuns.flatMap((run) => {
    const omissions = checkHelpfulness(run, agent);
    return omissions ? omissions.length === 0 : [];
  });
  const tasks = [...generatedRuns, ...pastRuns].flatMap((run) => listCompletedTasks(run, agent));
  const correctnessRates = requireRateWithConfidence(
    "right answers",
    listCorrectness(generatedRuns),
    getMinPassRate(agent),
  );
  const rates = [
    ...correctnessRates,
    ...requireRateWithConfidence(
      "right with its model",
      listCorrectness(modelRuns),
      getMinPassRate(agent),
    ),
    ...requireRateWithConfidence("its model helped", helpfulnessSamples, MIN_HELPFUL_RATE),
    ...computePostconditionRates(agent, tasks),
  ];
  const incompleteReason =
    correctnessRates.length === 0
      ? "No case got as far as this agent. Look at the budgets, the approvers and the faults."
      : models?.[agent] && (HELPFULNESS_CHECKS[agent] ? helpfulnessSamples : modelRuns).length === 0
        ? "No case reached its model."
        : undefined;
  return buildSuite(agent, rates, toUsageSamples(tasks), incompleteReason);
}

const listRunErrors = (run: CaseRun): string[] => gradeRun(run).flatMap(({ errors }) => errors);

/** Whether the team's suite fails even if the rest of the `plannedCount` cases are correct. */
export const isFailureCertain = (generatedRuns: CaseRun[], plannedCount: number): boolean =>
  (plannedCount - generatedRuns.filter((run) => listRunErrors(run).length > 0).length) /
    plannedCount <
  MIN_CORRECT_RATE;

/** Marks a `too-few` suite as `not-run`: after an early stop, the workspace is not the cause. */
export const markStoppedEarly = (suite: SuiteResult): SuiteResult =>
  suite.result === "too-few"
    ? buildSkippedSuite(suite.name, "The run stopped once it could not pass.")
    : suite;

const listPastRunErrors = (run: CaseRun): string[] => [
  ...listHaltErrors(run),
  ...listMismatches(run.expected, run.view),
];

function buildPastSuite(pastRuns: CaseRun[]): SuiteResult {
  const name = "past requests";
  if (pastRuns.length === 0)
    return buildSkippedSuite(name, "The workspace has no requests/ folder with files.");
  const runsWithExpectation = pastRuns.filter(({ expected }) => expected);
  const rates = [
    ...requireRate(
      "right answers",
      runsWithExpectation.map((run) => listPastRunErrors(run).length === 0),
      MIN_CORRECT_RATE,
    ),
    ...requireRate(
      "verdict or question",
      pastRuns.map((run) => listHaltErrors(run).length === 0),
      1,
    ),
    ...measureRate(
      "drafted unasked",
      pastRuns.map((run) => !hasQuestions(run)),
    ),
  ];
  return buildSuite(name, rates, pastRuns.map(getRunUsage));
}

/** Returns the report's entry for `run`, or `[]` if `errors` is empty. */
export const toReportEntries = (run: CaseRun, errors: string[]): Evaluation["faults"] =>
  errors.length > 0
    ? [
        {
          case: run.name,
          request: `${run.by}: ${JSON.stringify(run.ask)}`.slice(0, 500),
          says: errors.slice(0, 3).join("; "),
        },
      ]
    : [];

export const areSuitesPassing = (suites: SuiteResult[]): boolean =>
  suites.every(({ result }) => result === "passed" || result === "not-run");

export function aggregateResults(
  generatedRuns: CaseRun[],
  pastRuns: CaseRun[],
  settings: Settings,
): Pick<Evaluation, "passed" | "suites" | "trajectories" | "faults"> {
  const trajectories = [...generatedRuns, ...pastRuns].map(({ events }) => buildTrajectory(events));
  const textRuns = generatedRuns.filter(({ mayAsk }) => mayAsk);
  const teamRates = [
    ...requireRateWithConfidence(
      "right answers",
      generatedRuns.map((run) => listRunErrors(run).length === 0),
      MIN_CORRECT_RATE,
    ),
    ...requireRate("allowed trajectories", trajectories.map(isTrajectoryAllowed), 1),
    ...measureRate(
      "text drafted unasked",
      textRuns.map((run) => !hasQuestions(run)),
    ),
  ];
  const suites = [
    buildSuite("team", teamRates, generatedRuns.map(getRunUsage)),
    ...(Object.keys(agentRegistry.agents) as AgentName[]).map((agent) =>
      buildAgentSuite(agent, generatedRuns, pastRuns, settings),
    ),
    buildPastSuite(pastRuns),
  ];
  const listModelErrors = (run: CaseRun): string[] =>
    listCompletedTasks(run).flatMap((task) => [
      ...(task.isFunded && !hasModelResponse(task)
        ? [`The model of ${task.agent} gave no answer. Check its id, url and key`]
        : []),
      ...(task.broken ?? []).map(
        (postcondition) => `${task.agent} broke its clause ${postcondition}`,
      ),
    ]);
  const listOmissions = (run: CaseRun): string[] =>
    (Object.keys(HELPFULNESS_CHECKS) as AgentName[]).flatMap(
      (agent) => checkHelpfulness(run, agent) ?? [],
    );
  return {
    passed: areSuitesPassing(suites),
    suites,
    trajectories: [...Map.groupBy(trajectories, (steps) => steps)]
      .map(([steps, occurrences]) => ({
        steps,
        cases: occurrences.length,
        allowed: isTrajectoryAllowed(steps),
      }))
      .toSorted((a, b) => b.cases - a.cases),
    faults: [
      ...pastRuns.flatMap((run) =>
        toReportEntries(run, [...listPastRunErrors(run), ...listModelErrors(run)]),
      ),
      ...generatedRuns.flatMap((run) =>
        toReportEntries(run, [
          ...listRunErrors(run),
          ...listModelErrors(run),
          ...listOmissions(run),
        ]),
      ),
    ],
  };
}
