// The pool of threads that run one function.
import { once } from "node:events";
import { availableParallelism } from "node:os";
import type { Writable } from "node:stream";
import { Worker } from "node:worker_threads";

/** A thread costs 100 ms and 30 MB, so a burst queues for this long before a thread is added. */
const SCALE_UP_DELAY_MS = 250;
/**
 * Without a spare core, a new thread slows the others,
 * so one is added only after this long without progress.
 */
const STALL_TIMEOUT_MS = 5000;
/** The event loop utilization at which a thread counts as occupying a whole core. */
const BUSY_UTILIZATION = 0.75;
const IDLE_TIMEOUT_MS = 60_000;
/** By default, each of about twenty threads would grow a young generation sized for a whole process. */
const YOUNG_HEAP_MB = 12;

export interface SandboxOptions {
  bundle: string;
  exportName: string;
  env: Record<string, string>;
  offset: Float64Array;
  log: Writable;
}

/** The threads of all functions, which share the CPU cores. */
const allThreads = new Set<Worker>();

/** Returns a predicate: whether there has been CPU capacity for one more thread since this call. */
function createCapacityProbe(): () => boolean {
  const utilizationReaders = [
    performance,
    ...[...allThreads].map((thread) => thread.performance),
  ].map((meter) => {
    const baseline = meter.eventLoopUtilization();
    return () => meter.eventLoopUtilization(baseline).utilization || 0;
  });
  return () => {
    const [mainUtilization = 0, ...threadUtilizations] = utilizationReaders.map((readUtilization) =>
      readUtilization(),
    );
    const usedCores = threadUtilizations.reduce(
      (sum, utilization) => sum + utilization,
      mainUtilization,
    );
    return (
      mainUtilization < BUSY_UTILIZATION && usedCores + BUSY_UTILIZATION < availableParallelism()
    );
  };
}

export class SandboxPool {
  readonly #options: SandboxOptions;
  readonly #workers = new Set<Worker>();
  readonly #idleTimers = new Map<Worker, NodeJS.Timeout>();
  readonly #waiters: PromiseWithResolvers<Worker>[] = [];
  #isStarting = false;
  #scaleUpTimer: NodeJS.Timeout | undefined;
  #lastProgressAt = 0;

  constructor(options: SandboxOptions) {
    this.#options = options;
  }

  /** Starts the first thread before it is needed. */
  async warmWorker(): Promise<void> {
    this.releaseWorker(await this.acquireWorker());
  }

  acquireWorker(): Promise<Worker> {
    const [worker, timer] = [...this.#idleTimers].at(-1) ?? [];
    if (worker) {
      clearTimeout(timer);
      this.#idleTimers.delete(worker);
      this.#lastProgressAt = performance.now();
      return Promise.resolve(worker);
    }
    const waiter = Promise.withResolvers<Worker>();
    this.#waiters.push(waiter);
    this.#scheduleScaleUp();
    return waiter.promise;
  }

  releaseWorker(worker: Worker): void {
    const waiter = this.#waiters.shift();
    this.#lastProgressAt = performance.now();
    this.#scheduleScaleUp();
    if (waiter) return waiter.resolve(worker);
    const discardIdleWorker = (): unknown => this.#workers.size > 1 && this.discardWorker(worker);
    this.#idleTimers.set(worker, setTimeout(discardIdleWorker, IDLE_TIMEOUT_MS).unref());
  }

  discardWorker(worker: Worker): void {
    clearTimeout(this.#idleTimers.get(worker));
    this.#idleTimers.delete(worker);
    this.#workers.delete(worker);
    allThreads.delete(worker);
    void worker.terminate();
    this.#scheduleScaleUp();
  }

  async close(): Promise<void> {
    this.#waiters.length = 0;
    clearTimeout(this.#scaleUpTimer);
    await Promise.all([...this.#workers].map((worker) => worker.terminate()));
  }

  #scheduleScaleUp(): void {
    const lastWaiter = this.#waiters.at(-1);
    if (!lastWaiter || this.#isStarting || this.#scaleUpTimer) return;
    const hasSpareCapacity = createCapacityProbe();
    const checkScaleUp = (): void => {
      this.#scaleUpTimer = undefined;
      const isStalled =
        this.#workers.size === 0 || performance.now() > this.#lastProgressAt + STALL_TIMEOUT_MS;
      if (this.#waiters.includes(lastWaiter) && (isStalled || hasSpareCapacity()))
        void this.#startWorker();
      else this.#scheduleScaleUp();
    };
    this.#scaleUpTimer = setTimeout(checkScaleUp, this.#workers.size === 0 ? 0 : SCALE_UP_DELAY_MS);
  }

  async #startWorker(): Promise<void> {
    const { env, log, ...workerData } = this.#options;
    const worker = new Worker(new URL("sandbox.js", import.meta.url), {
      env,
      workerData,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
      stdout: true,
      stderr: true,
    });
    for (const output of [worker.stdout, worker.stderr])
      output.on("data", (chunk) => log.write(chunk));
    worker.on("error", (error) => log.write(`${(error as Error).stack}\n`));
    worker.on("exit", () => this.discardWorker(worker));
    this.#workers.add(worker);
    allThreads.add(worker);
    this.#isStarting = true;
    const startupError = await once(worker, "message").then(
      () => undefined,
      (error: unknown) => error,
    );
    this.#isStarting = false;
    if (!startupError) return this.releaseWorker(worker);
    this.#waiters.shift()?.reject(startupError);
    this.#scheduleScaleUp();
  }
}
