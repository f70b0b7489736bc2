// Timers, process runners and statistics shared by all parts.
import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { json, text } from "node:stream/consumers";
import { root } from "../../infra/package/paths.js";

export const sumValues = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Uses the nearest-rank method, so the result is always one of `values`. */
export const computePercentile = (values: number[], percent: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];

export const computeMedian = (values: number[]) => computePercentile(values, 50);

/** Calls `action` `count` times in sequence, and returns the results. */
export async function runSequentially<T>(count: number, action: (round: number) => Promise<T>) {
  const results: T[] = [];
  for (let round = 0; round < count; round += 1) results.push(await action(round));
  return results;
}

/** Calls `action` `count` times, with at most `concurrency` calls in progress. */
export async function runConcurrently(
  concurrency: number,
  count: number,
  action: (round: number) => Promise<unknown>,
) {
  const rounds = Array.from({ length: count }).keys();
  const runWorker = async () => {
    for (const round of rounds) await action(round);
  };
  await Promise.all(Array.from({ length: concurrency }, runWorker));
}

/** Returns the wall-clock duration of `action` in milliseconds. */
export async function measureDurationMs(action: () => Promise<unknown>) {
  const startTime = performance.now();
  await action();
  return performance.now() - startTime;
}

export const CLI_PATH = join(root, "bin/cli.js");
const AT_EXIT_URL = import.meta.resolve("./at-exit.js");

/**
 * Runs the CLI as it is installed, in a child process.
 * Exit status 1 is a result, and any higher status throws.
 */
export async function runCli(args: string[], env = {}) {
  const startTime = performance.now();
  const child = spawn(process.execPath, ["--import", AT_EXIT_URL, CLI_PATH, ...args], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const [[status], stdout, stderr, usage] = await Promise.all([
    once(child, "exit"),
    text(child.stdout!),
    text(child.stderr!),
    json(child.stdio[3] as Readable) as Promise<NodeJS.ResourceUsage>,
  ]);
  // A crash also exits with status 1, but writes nothing to stdout.
  if (status !== 0 && (status !== 1 || !stdout))
    throw new Error(`countersign ${args.join(" ")} failed: ${stderr}`);
  return {
    status,
    stdout,
    ms: performance.now() - startTime,
    cpuMs: (usage.userCPUTime + usage.systemCPUTime) / 1000,
    megabytes: usage.maxRSS / 1024,
  };
}

export interface ColdStartResult {
  /** CPU milliseconds of all threads, excluding Node's own startup. */
  loadMs: number;
  totalMs: number;
  megabytes: number;
  result?: any;
}

/**
 * Loads `files` in a new Node process with no compile cache. If `event` is given, it is passed to
 * the first file's handler.
 */
export async function runColdStart(
  files: string[],
  env: object,
  event?: unknown,
): Promise<ColdStartResult> {
  const child = fork(join(import.meta.dirname, "cold-start-probe.js"), {
    env: { ...env },
    execArgv: [],
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  child.send({ files, event });
  const [[outcome]] = await Promise.all([once(child, "message"), once(child, "exit")]);
  if (outcome.error) throw new Error(`Cold start of ${files[0]} failed: ${outcome.error}`);
  return outcome;
}
