interface Timer {
  dueAt: number;
  callback: () => void;
  handle: NodeJS.Timeout;
}

/** The time source for functions, their timeouts and schedules. It can be advanced. */
export class Clock {
  /** Milliseconds ahead of real time, in memory that is shared with every function's thread. */
  readonly offset = new Float64Array(new SharedArrayBuffer(8));
  readonly #timers = new Set<Timer>();
  #isStopped = false;

  now(): number {
    return Date.now() + (this.offset[0] ?? 0);
  }

  /**
   * Runs `action` after `delayMs`, unless the clock has stopped.
   * Returns a function that cancels it.
   */
  runAfter(delayMs: number, action: () => void): () => void {
    if (this.#isStopped) return () => undefined;
    const cancelTimer = (): void => {
      clearTimeout(timer.handle);
      this.#timers.delete(timer);
    };
    const runAction = (): void => {
      cancelTimer();
      action();
    };
    const timer: Timer = {
      dueAt: this.now() + delayMs,
      callback: runAction,
      handle: setTimeout(runAction, delayMs),
    };
    this.#timers.add(timer);
    return cancelTimer;
  }

  /** Runs `action` immediately, and then every `intervalMs` until the clock stops. */
  runEvery(intervalMs: number, action: () => void): void {
    this.runAfter(intervalMs, () => this.runEvery(intervalMs, action));
    action();
  }

  advanceTime(milliseconds: number): void {
    this.offset[0] = (this.offset[0] ?? 0) + milliseconds;
    for (const timer of this.#timers) {
      clearTimeout(timer.handle);
      timer.handle = setTimeout(timer.callback, Math.max(timer.dueAt - this.now(), 0));
    }
  }

  stopTimers(): void {
    this.#isStopped = true;
    for (const { handle } of this.#timers) clearTimeout(handle);
    this.#timers.clear();
  }
}
