// One run of `countersign verify`.
import { gzipSync } from "node:zlib";
import { computeDigest, computeSha256 } from "../../contracts/digest.ts";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import { DEFAULT_FORMAT, SNAPSHOTS_PREFIX } from "../../contracts/storage/stores.ts";
import type { ListVersion } from "../../contracts/workspace/lists.ts";
import type { ModelSpec } from "../../contracts/workspace/models.ts";
import { getModelSecretName } from "../../contracts/workspace/secrets.ts";
import {
  computeModelsDigest,
  type Evaluation,
  type Verification,
} from "../../contracts/workspace/verification.ts";
import type { Settings, Workspace } from "../../contracts/workspace/workspace.ts";
import { toLocalDate } from "../../lib/values/calendar.ts";
import { loadWorkspace } from "../files.ts";
import { generateCases, type SampleQuota, type TestCase } from "./cases.ts";
import { listMismatches } from "./expected-result.ts";
import { buildFallbackWorkspaces, isolateWorkspace } from "./isolation.ts";
import { loadPastRequests } from "./past-requests.ts";
import { type CaseRun, runCases } from "./runs.ts";
import { loadModelKeys, type ModelKeys } from "./secrets.ts";
import {
  aggregateResults,
  areSuitesPassing,
  computeSampleQuota,
  isFailureCertain,
  markStoppedEarly,
  toReportEntries,
} from "./suites.ts";

export interface VerifyOptions {
  workspace: string;
  as?: string;
  secrets?: string;
  samples?: number;
  seed: string;
  against?: string;
  singleAgent?: boolean;
}

/** A workspace and its past requests, loaded and validated before any case runs. */
interface PreparedWorkspace {
  label: string;
  original: Workspace;
  workspace: Workspace;
  today: string;
  past: TestCase[];
}

/** Returns the snapshot id that publishing would assign, which covers each list by its digest. */
export function computeSnapshotId({ lists, ecb, ...otherFields }: Workspace): string {
  const toStoredVersion = ({ entries, ...listVersion }: ListVersion): ListVersion => ({
    ...listVersion,
    object: entries && SNAPSHOTS_PREFIX + computeSha256(gzipSync(JSON.stringify(entries))),
  });
  return computeDigest({
    format: DEFAULT_FORMAT,
    workspace: {
      ...otherFields,
      lists: lists.map(toStoredVersion),
      ecb: ecb && toStoredVersion(ecb),
    },
  });
}

const formatModel = ({ id, url = "" }: ModelSpec): string => `${id} at ${new URL(url).host}`;

const listModelSpecs = ({ models = {} }: Settings): [name: string, ModelSpec][] =>
  Object.entries(models).flatMap(([agent, { model, fallback }]): [string, ModelSpec][] =>
    fallback
      ? [
          [agent, model],
          [`${agent} fallback`, fallback],
        ]
      : [[agent, model]],
  );

/** The local stack has no AWS credentials, and must never use the user's. */
function assertModelsReachable({ settings }: Workspace, directory: string, keys: ModelKeys): void {
  for (const [name, { provider, url }] of listModelSpecs(settings)) {
    if (provider !== "bedrock" || (url && keys[getModelSecretName(new URL(url).hostname)]))
      continue;
    throw new InvalidInputError(
      `${directory}: models.${name.replace(" ", ".")} can't be reached from this machine. Give it the url ` +
        "https://bedrock-runtime.REGION.amazonaws.com, and give --secrets a file with a Bedrock " +
        'API key: {"models/HOST": {"apiKey": "…"}}',
    );
  }
}

async function prepareWorkspace(
  directory: string,
  options: VerifyOptions,
  quota: SampleQuota,
  keys: ModelKeys,
): Promise<PreparedWorkspace> {
  const original = await loadWorkspace(directory);
  assertModelsReachable(original, directory, keys);
  const today = toLocalDate(new Date().toISOString(), original.settings.company.timeZone);
  const workspace = isolateWorkspace(original, today, quota.modelCalls);
  const past = await loadPastRequests(options.workspace, original, options.as);
  return { label: directory, original, workspace, today, past };
}

interface RunPlan {
  seed: string;
  quota: SampleQuota;
  keys: ModelKeys;
  /** Whether to stop once the run can no longer pass. A comparison needs every case. */
  canStopEarly: boolean;
  executeCases: typeof runCases;
}

type Results = ReturnType<typeof aggregateResults>;

async function measureWorkspace(
  { label, workspace, today, ...prepared }: PreparedWorkspace,
  { seed, quota, keys, canStopEarly, executeCases }: RunPlan,
): Promise<{ results: Results; generated: CaseRun[]; past: CaseRun[] }> {
  const generatedCases = generateCases(workspace, today, seed, quota);
  const cases = [...prepared.past, ...generatedCases];
  const shouldStop = (runs: CaseRun[]): boolean =>
    canStopEarly && isFailureCertain(runs.slice(prepared.past.length), generatedCases.length);
  console.error(`Running ${cases.length} requests on ${label}…`);
  const runs = await executeCases(cases, workspace, keys, shouldStop);
  const [past, generated] = [runs.slice(0, prepared.past.length), runs.slice(prepared.past.length)];
  const results = aggregateResults(generated, past, workspace.settings);
  if (runs.length < cases.length) results.suites = results.suites.map(markStoppedEarly);
  return { results, generated, past };
}

/** Returns a suite for each fallback model, from only its agent's model cases. */
async function measureFallbacks(
  prepared: PreparedWorkspace,
  plan: RunPlan,
): Promise<Pick<Results, "suites" | "faults">> {
  const quota = { ...plan.quota, drafts: 0, orders: 0 };
  const suites: Results["suites"] = [];
  const faults: Results["faults"] = [];
  for (const [agent, original] of buildFallbackWorkspaces(prepared.original)) {
    const name = `${agent} fallback`;
    const workspace = isolateWorkspace(original, prepared.today, quota.modelCalls);
    const preparedFallback: PreparedWorkspace = {
      ...prepared,
      label: `the ${name}`,
      workspace,
      past: [],
    };
    // The team's suite is not reported here, so its failure must not stop the run.
    const { results } = await measureWorkspace(preparedFallback, {
      ...plan,
      quota,
      canStopEarly: false,
    });
    suites.push(
      ...results.suites.flatMap((suite) => (suite.name === agent ? { ...suite, name } : [])),
    );
    faults.push(...results.faults.map((entry) => ({ ...entry, case: `${name}, ${entry.case}` })));
  }
  return { suites, faults };
}

async function evaluateWorkspace(
  prepared: PreparedWorkspace,
  plan: RunPlan,
): Promise<{ evaluation: Evaluation; generated: CaseRun[]; past: CaseRun[] }> {
  const { results, generated, past } = await measureWorkspace(prepared, plan);
  const fallbacks = await measureFallbacks(prepared, plan);
  const { settings } = prepared.original;
  const evaluation = {
    bundle: computeSnapshotId(prepared.original),
    models: computeModelsDigest(settings),
    measured: Object.fromEntries(
      listModelSpecs(settings).map(([name, spec]) => [name, formatModel(spec)]),
    ),
    ...results,
    passed: results.passed && areSuitesPassing(fallbacks.suites),
    suites: [...results.suites, ...fallbacks.suites],
    faults: [...results.faults, ...fallbacks.faults],
  };
  return { evaluation, generated, past };
}

/** Lists the past requests whose results differ between `runs` and `baselineRuns`. */
const diffPastRuns = (runs: CaseRun[], baselineRuns: CaseRun[]): Evaluation["faults"] =>
  runs.flatMap((run, index) => {
    const { questions, drafts, verdict, approvers } = (baselineRuns[index] as CaseRun).view;
    return toReportEntries(
      run,
      listMismatches({ questions, drafts, verdict, approvers }, run.view),
    );
  });

/** Measures a workspace and each of its models. `executeCases` runs cases through the agents. */
export async function runVerification(
  options: VerifyOptions,
  executeCases = runCases,
): Promise<Verification> {
  const { seed } = options;
  const quota = computeSampleQuota(options.samples);
  const keys = await loadModelKeys(options.secrets);
  const prepared = await prepareWorkspace(options.workspace, options, quota, keys);
  const preparedBaseline =
    options.against && (await prepareWorkspace(options.against, options, quota, keys));
  const { models = {} } = prepared.workspace.settings;
  const spec = (models.intake ?? Object.values(models)[0])?.model;
  if (options.singleAgent && !spec)
    throw new InvalidInputError(
      "--single-agent needs a model. Name one under models in countersign.yaml",
    );

  const plan: RunPlan = {
    seed,
    quota,
    keys,
    executeCases,
    canStopEarly: !preparedBaseline && !options.singleAgent,
  };
  const primary = await evaluateWorkspace(prepared, plan);
  const report: Verification = {
    format: DEFAULT_FORMAT,
    at: new Date().toISOString(),
    seed,
    ...primary.evaluation,
  };
  if (preparedBaseline) {
    const baseline = await evaluateWorkspace(preparedBaseline, plan);
    report.against = {
      ...baseline.evaluation,
      differences: diffPastRuns(primary.past, baseline.past),
    };
  }
  if (options.singleAgent && spec) {
    console.error(`Putting ${primary.generated.length} requests to a single agent…`);
    const { compareWithSingleAgent } = await import("./single-agent.ts");
    const suites = await compareWithSingleAgent(primary.generated, { ...prepared, spec, keys });
    report.singleAgent = { model: formatModel(spec), suites };
  }
  return report;
}
