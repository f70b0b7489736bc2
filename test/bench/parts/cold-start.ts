// Compares the CPU time to load each agent's bundle with that of LangGraph and Strands agents that
// are bundled the same way.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { agentRegistry, modelAgentNames } from "../../../contracts/agents/agent-registry.ts";
import { buildHandler } from "../../../infra/bundle.ts";
import { npmSpawnOptions, readOptionalFile, root } from "../../../infra/package/paths.js";
import { type Figure, formatNumber } from "../figures.ts";
import { FREE_TEXT_REQUEST, startModelServer, startStackWithModels } from "../model.ts";
import { buildAwsEnv, CHAIR_REQUEST } from "../stack.ts";
import { createTempDirectory } from "../temp-files.ts";
import { computeMedian, runColdStart, runSequentially } from "../timing.ts";

const LOAD_ROUNDS = 7;
const INVOCATION_ROUNDS = 3;
const AGENT_NAMES = Object.keys(agentRegistry.agents);
const PEERS = { LangGraph: "langgraph.ts", Strands: "strands.ts" };
const PEERS_DIRECTORY = join(import.meta.dirname, "../peers");

/** Every agent loads these clients lazily in its first invocation, so they count as its load. */
const STORE_CLIENT_MODULES = [/lib\/aws\/dynamodb\.ts$/, /lib\/aws\/s3\.ts$/];

/** The modules that an agent loads lazily on its first call to Bedrock. */
const MODEL_MODULES = [/lib\/models\/conversation\.ts$/, /@ai-sdk\/amazon-bedrock\/dist\/index\./];

function installPeers() {
  const lock = readOptionalFile(join(PEERS_DIRECTORY, "package-lock.json"));
  const installedLockPath = join(PEERS_DIRECTORY, "node_modules", ".installed-lock.json");
  if (readOptionalFile(installedLockPath) === lock) return;
  console.error("Installing LangGraph and Strands…");
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", ["ci", ...flags], { ...npmSpawnOptions, cwd: PEERS_DIRECTORY });
  writeFileSync(installedLockPath, lock);
}

/** Returns the bundle's entry file, then the lazy chunks whose sources match `lazySources`. */
function buildBundle(entry: string, lazySources: RegExp[] = []) {
  const outputDirectory = createTempDirectory();
  const outputs = Object.entries(buildHandler(entry, outputDirectory).outputs);
  const findChunk = (source: RegExp) =>
    outputs.find(([, output]) => source.test(output.entryPoint ?? ""))![0];
  return ["index.mjs", ...lazySources.map(findChunk)].map((file) =>
    join(outputDirectory, basename(file)),
  );
}

const buildAgentBundle = (name: string, lazySources: RegExp[] = []) =>
  buildBundle(join(root, "functions/agents", name, "handler.ts"), [
    ...STORE_CLIENT_MODULES,
    ...lazySources,
  ]);

/** Returns the median for each name. Every round must contain all the names. */
const computeMedians = (rounds: Record<string, number>[]) =>
  Object.fromEntries(
    Object.keys(rounds[0]).map((name) => [name, computeMedian(rounds.map((round) => round[name]))]),
  );

function summarizeSlowest(times: Record<string, number>, names: string[]) {
  const sortedNames = names.filter((name) => name in times).toSorted((a, b) => times[b] - times[a]);
  const note = sortedNames.map((name) => `${name} ${Math.round(times[name])}`).join(", ");
  return { value: times[sortedNames[0]], unit: "ms", note };
}

export async function measurePart(): Promise<Figure[]> {
  installPeers();
  const peerEnv = buildAwsEnv(await startModelServer(2));
  const peers = Object.entries(PEERS).map(([name, file]) => ({
    name,
    files: buildBundle(join(PEERS_DIRECTORY, file)),
  }));

  // Runs each agent invocation in a new process, and records each agent's maximum CPU time per job.
  let maxCpuMs: Record<string, number> = {};
  const stack = await startStackWithModels(async (service, event, run) => {
    if (!AGENT_NAMES.includes(service)) return run();
    const { bundle, env } = stack.getFunctionConfig(service);
    const { totalMs, result } = await runColdStart([bundle], env, event);
    maxCpuMs[service] = Math.max(maxCpuMs[service] ?? 0, totalMs);
    return result;
  });
  await stack.waitUntilIdle();

  const agents = AGENT_NAMES.map((name) => ({ name, ...stack.getFunctionConfig(name) }));
  const subjects = [
    ...peers.map((peer) => ({ ...peer, env: peerEnv })),
    {
      name: "baseline",
      files: buildBundle(join(import.meta.dirname, "../baseline.ts")),
      env: peerEnv,
    },
    ...agents.map(({ name, env }) => ({ name, files: buildAgentBundle(name), env })),
    ...modelAgentNames.map((name) => ({
      name: `${name}+model`,
      files: buildAgentBundle(name, MODEL_MODULES),
      env: stack.getFunctionConfig(name).env,
    })),
  ];
  const loadTimes = computeMedians(
    await runSequentially(LOAD_ROUNDS, async () => {
      const round = {};
      for (const { name, files, env } of subjects)
        round[name] = (await runColdStart(files, env)).loadMs;
      return round;
    }),
  );

  const firstInvocationTimes = computeMedians(
    await runSequentially(INVOCATION_ROUNDS, async (index) => {
      maxCpuMs = {};
      await stack.placeOrder(CHAIR_REQUEST, `p${index}`);
      await stack.waitUntilIdle();
      const round = maxCpuMs;
      maxCpuMs = {};
      await stack.invalidateFactCache();
      await stack.submitRequest(FREE_TEXT_REQUEST, `p${10 + index}`);
      await stack.waitUntilIdle();
      for (const name of ["intake", "research"]) round[`${name}+model`] = maxCpuMs[name];
      for (const { name, files } of peers) {
        const { totalMs, result } = await runColdStart(files, peerEnv, "What does CHR-100 cost?");
        assert.match(result, /CHR-100 costs 189\.00/);
        round[name] = totalMs;
      }
      return round;
    }),
  );
  await stack.close();

  const modelSubjectNames = modelAgentNames.map((name) => `${name}+model`);
  const [slowestAgent, slowestWithModel] = [
    summarizeSlowest(loadTimes, AGENT_NAMES),
    summarizeSlowest(loadTimes, modelSubjectNames),
  ];
  const fasterPeerMs = Math.min(loadTimes.LangGraph, loadTimes.Strands);
  return [
    {
      measure: "Load, against the faster peer",
      value: slowestAgent.value / fasterPeerMs,
      unit: "×",
      atMost: 0.5,
      note: `${formatNumber(slowestAgent.value)} ms of CPU against ${formatNumber(fasterPeerMs)}`,
    },
    {
      measure: "Load with a model, against LangGraph",
      value: slowestWithModel.value / loadTimes.LangGraph,
      unit: "×",
      atMost: 0.5,
      note: `${formatNumber(slowestWithModel.value)} ms of CPU against ${formatNumber(loadTimes.LangGraph)}`,
    },
    { measure: "Load: slowest agent", ...slowestAgent },
    { measure: "Load: slowest with a model", ...slowestWithModel },
    ...peers.map(({ name }) => ({ measure: `Load: ${name}`, value: loadTimes[name], unit: "ms" })),
    { measure: "Load: Node's https and crypto alone", value: loadTimes.baseline, unit: "ms" },
    {
      measure: "With a first invocation: slowest agent",
      ...summarizeSlowest(firstInvocationTimes, AGENT_NAMES),
    },
    {
      measure: "With a first invocation: with a model",
      ...summarizeSlowest(firstInvocationTimes, modelSubjectNames),
    },
    ...peers.map(({ name }) => ({
      measure: `With a first invocation: ${name}`,
      value: firstInvocationTimes[name],
      unit: "ms",
      note: "two calls to the model, and one to its tool",
    })),
  ];
}
