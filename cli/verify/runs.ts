// Runs cases in sequence over HTTP, as users would, against a temporary local stack.
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { rmSync } from "node:fs";
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { agentRegistry } from "../../contracts/agents/agent-registry.ts";
import { getNextStepNumber, type Page, type RequestView } from "../../contracts/api/views.ts";
import type { NextTurn } from "../../contracts/governance/messages.ts";
import type { HistoryRecord, JobEvent } from "../../contracts/job/events.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import type { Interceptor } from "../../infra/local/lambda.ts";
import { startRuntime } from "../../infra/local/runtime.ts";
import { MINUTE_MS } from "../../lib/values/time.ts";
import { buildRequestPath } from "../client/request.ts";
import { connectToLocalRuntime } from "../client/server.ts";
import { CommandError, EXIT_NEGATIVE_RESULT, EXIT_NO_RESPONSE } from "../command-error.ts";
import { synthesizeAssembly } from "../local/assembly.ts";
import type { TestCase } from "./cases.ts";
import type { ModelKeys } from "./secrets.ts";

export interface CaseRun extends TestCase {
  /** The request once it settled. It includes the orders if the case is one to sign. */
  view: RequestView;
  events: JobEvent[];
  /** The time from submission until the request first needed a person. */
  latencyMs: number;
}

const SAMPLE_WEB_PATH = join(import.meta.dirname, "sample-web.ts");
/** Longer than the sum of every agent's timeouts and retries. */
const CASE_TIMEOUT_MS = 20 * MINUTE_MS;
const POLL_INTERVAL_MS = 1000;

/** `idleEvents` emits a job's id whenever the orchestrator has nothing more to delegate for it. */
async function runCase(
  testCase: TestCase,
  url: string,
  idleEvents: EventEmitter,
): Promise<CaseRun> {
  const server = await connectToLocalRuntime(url, testCase.by);
  const startTime = performance.now();
  const headers = { "Idempotency-Key": randomUUID() };
  const { id } = await server.send<{ id: string }>("POST", "/requests", testCase.ask, headers);
  const path = buildRequestPath(id);

  async function waitForIdle(): Promise<RequestView> {
    while (performance.now() - startTime < CASE_TIMEOUT_MS) {
      await once(idleEvents, id, { signal: AbortSignal.timeout(POLL_INTERVAL_MS) }).catch(
        () => undefined,
      );
      const view = await server.get<RequestView>(path);
      if (view.status !== "working") return view;
    }
    throw new CommandError(EXIT_NO_RESPONSE, "It never came to rest.");
  }

  let view = await waitForIdle();
  const latencyMs = performance.now() - startTime;
  if (testCase.expected?.orders && view.status === "awaiting-approval") {
    while (view.status === "awaiting-approval") {
      const signer = await connectToLocalRuntime(url, view.waitingOn[0] as string);
      const step = getNextStepNumber(view);
      const approval = { revision: view.revision, step, decision: "approve", comment: "A trial" };
      view = await signer.send("POST", `${path}/decisions`, approval);
    }
    view = await waitForIdle();
  }
  const { items } = await server.get<Page<HistoryRecord>>(`${path}/events`);

  // Cancelling releases the budget reservation, and keeps the request from becoming a later case's
  // duplicate or last price.
  if (view.status !== "needs-input") {
    await server.send("POST", `${path}/cancel`, {});
    await waitForIdle();
  }
  return { ...testCase, view, events: items.flatMap(({ events }) => events), latencyMs };
}

/** Adds the case's name to `error`. A case that the stack refuses fails the run, whatever the cause. */
function toCaseError({ name, by }: TestCase, error: unknown): unknown {
  if (!(error instanceof CommandError)) return error;
  const exitCode = error.exitCode === EXIT_NO_RESPONSE ? EXIT_NO_RESPONSE : EXIT_NEGATIVE_RESULT;
  return new CommandError(exitCode, `The case ${name}, from ${by}: ${error.message}`);
}

/**
 * Runs `cases` in order until `shouldStop` returns true, then removes the stack and its data.
 * `workspace` must come from `isolateWorkspace`.
 */
export async function runCases(
  cases: TestCase[],
  workspace: Workspace,
  keys: ModelKeys,
  shouldStop?: (runs: CaseRun[]) => boolean,
): Promise<CaseRun[]> {
  const idleEvents = new EventEmitter();
  const interceptInvocation: Interceptor = async (service, event, invokeHandler) => {
    const response = await invokeHandler(event, service === "web" ? SAMPLE_WEB_PATH : undefined);
    const { next, job } = (service === agentRegistry.lead ? response : {}) as Partial<NextTurn>;
    if (job && next !== "delegate") idleEvents.emit(job);
    return response;
  };
  const cloudAssembly = await synthesizeAssembly();
  const dataDirectory = await mkdtemp(join(tmpdir(), "countersign-verify-"));
  const removeDataDirectory = (): void =>
    rmSync(dataDirectory, { recursive: true, force: true, maxRetries: 3 });
  // `dataDirectory` contains the model keys, so it must also be removed on a signal.
  const handleSignal = (signal: NodeJS.Signals): void => {
    removeDataDirectory();
    process.kill(process.pid, signal);
  };
  process.once("SIGINT", handleSignal).once("SIGTERM", handleSignal);
  try {
    await writeFile(join(dataDirectory, "secrets.json"), JSON.stringify(keys));
    const runtime = await startRuntime({
      assembly: cloudAssembly,
      data: dataDirectory,
      port: 0,
      workspace,
      intercept: interceptInvocation,
    });
    try {
      await runtime.warmFunctions();
      const runs: CaseRun[] = [];
      for (const testCase of cases) {
        const run = await runCase(testCase, runtime.url, idleEvents).catch((error: unknown) => {
          throw toCaseError(testCase, error);
        });
        runs.push(run);
        if (runs.length % 20 === 0) console.error(`  ${runs.length} of ${cases.length}`);
        if (shouldStop?.(runs)) break;
      }
      return runs;
    } finally {
      await runtime.close();
    }
  } finally {
    process.off("SIGINT", handleSignal).off("SIGTERM", handleSignal);
    removeDataDirectory();
  }
}
