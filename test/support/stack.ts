// Runs the local runtime in the test's process, so tests can control its clock and Lambda host.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, afterEach, beforeAll } from "@jest/globals";
import type { Interceptor } from "../../infra/local/lambda.ts";
import { type Runtime, startRuntime } from "../../infra/local/runtime.ts";
import { type Client, createClient } from "./client.ts";
import { createTempDirectory, loadExampleWorkspace, type WorkspaceChanges } from "./workspace.ts";

export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

const REQUIRED_IDLE_POLLS = 6;

export type Fault = (event: any, run: Parameters<Interceptor>[2]) => Promise<unknown>;

export interface Stack extends Client {
  runtime: Runtime;
  /** Faults to inject, by function name. They are cleared after each test. */
  faults: Record<string, Fault | undefined>;
  /** Resolves once no function has run for a short time, so a test can assert that nothing happened. */
  waitForIdle(): Promise<void>;
  /** Publishes the example workspace, with `changes` overriding the stack's initial changes. */
  publishWorkspace(changes: WorkspaceChanges): Promise<void>;
}

/** Starts a stack for the enclosing file or block, on the example workspace with `changes`. */
export function useStack(
  changes: WorkspaceChanges = {},
  getSecrets: () => object = () => ({}),
  collector?: { url: string },
): Stack {
  const stack = { faults: {} } as Stack;
  let closeRuntime: (() => Promise<void>) | undefined;
  let runningCount = 0;
  let startedCount = 0;
  stack.waitForIdle = async () => {
    // Requires consecutive idle polls, since on a busy machine one timer may fire before due work.
    for (let idlePolls = 0; idlePolls < REQUIRED_IDLE_POLLS;) {
      const previousCount = startedCount;
      await setTimeout(10);
      idlePolls = runningCount === 0 && startedCount === previousCount ? idlePolls + 1 : 0;
    }
  };
  beforeAll(async () => {
    const dataDirectory = await createTempDirectory();
    await writeFile(join(dataDirectory, "secrets.json"), JSON.stringify(getSecrets()));
    process.env.OTEL_EXPORTER_OTLP_ENDPOINT = collector?.url ?? "";
    const runtime = await startRuntime({
      assembly: process.env.ASSEMBLY as string,
      data: dataDirectory,
      port: 0,
      workspace: await loadExampleWorkspace(changes),
      intercept(service, event, run) {
        const runAndCount: typeof run = (...args) => {
          runningCount += 1;
          return run(...args).finally(() => (runningCount -= 1));
        };
        startedCount += 1;
        return stack.faults[service]?.(event, runAndCount) ?? runAndCount();
      },
    });
    const publishWorkspace = async (overrides: WorkspaceChanges) =>
      runtime.publishWorkspace(await loadExampleWorkspace({ ...changes, ...overrides }));
    Object.assign(stack, createClient(runtime.url), { runtime, publishWorkspace });
    closeRuntime = () => runtime.close();
  }, 60_000);
  afterEach(() => {
    stack.faults = {};
  });
  afterAll(() => closeRuntime?.());
  return stack;
}
