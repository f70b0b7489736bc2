// Runs the local runtime as a restartable child process, and calls its API with retries.
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const MAX_ATTEMPTS = 30;

interface Options {
  seed: number;
  assembly: string;
  directory: string;
  /** Receives the runtime's unsolicited messages: an injected fault or a heap sample. */
  onMessage: (message: any) => void;
}

export class RuntimeProcess {
  /**
   * Minutes by which the runtime's clock has advanced.
   * A restarted process resumes from this offset.
   */
  minutes = 0;
  kills = 0;
  readonly #options: Options;
  #current;

  constructor(options: Options) {
    this.#options = options;
    this.#current = this.#startProcess();
  }

  #startProcess() {
    const { onMessage, ...options } = this.#options;
    const settings = JSON.stringify({
      ...options,
      restartCount: this.kills,
      minutes: this.minutes,
    });
    const child = fork(join(import.meta.dirname, "host.ts"), [settings], {
      execArgv: ["--expose-gc"],
    });
    const pendingReplies = new Map<string, PromiseWithResolvers<any>>();
    const waitForReply = (name: string) =>
      pendingReplies.set(name, Promise.withResolvers()).get(name)!.promise;
    child.on("message", (message: any) =>
      message.command
        ? pendingReplies.get(message.command)!.resolve(message.result)
        : onMessage(message),
    );
    child.on("exit", (code, signal) => {
      const error = new Error(`The runtime process exited with ${signal ?? code}`);
      for (const { reject } of pendingReplies.values()) reject(error);
    });
    const exited = once(child, "exit");
    return { child, exited, waitForReply, url: waitForReply("start"), tokens: new Map() };
  }

  async stopProcess() {
    await this.#current.url.catch(() => undefined);
    this.#current.child.kill("SIGKILL");
    await this.#current.exited;
  }

  async killAndRestart() {
    await this.stopProcess();
    this.kills += 1;
    this.#current = this.#startProcess();
  }

  /** Runs one of the `commandHandlers` in host.ts, and returns its result. */
  async sendCommand(name: "advanceMinute" | "sampleHeap" | "countMessages") {
    const { url, child, waitForReply } = this.#current;
    await url;
    if (name === "advanceMinute") this.minutes += 1;
    child.send(name);
    return waitForReply(name);
  }

  async #sendRequest(person: string, path: string, body?: object, headers = {}) {
    const { url, tokens } = this.#current;
    const signInRequest = { method: "POST", body: JSON.stringify({ person }) };
    if (!tokens.has(person))
      tokens.set(
        person,
        (await (await fetch(`${await url}/local/token`, signInRequest)).json()).token,
      );
    const response = await fetch(`${await url}/v1${path}`, {
      headers: { Authorization: `Bearer ${tokens.get(person)}`, ...headers },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    if (response.status === 401) tokens.delete(person);
    return { status: response.status, body: await response.json() };
  }

  /** Retries until the API responds. `isCertain` means that no attempt had an unknown outcome. */
  async callApi(person: string, path: string, body?: object, headers?: object) {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt += 1) {
      const response = await this.#sendRequest(person, path, body, headers).catch(() =>
        setTimeout(100),
      );
      if (response && response.status < 500 && response.status !== 401)
        return { ...response, isCertain: attempt === 0 };
    }
    throw new Error(`Request to ${path} failed after ${MAX_ATTEMPTS} attempts`);
  }

  async getResource(path: string) {
    return (await this.callApi("auditor", path)).body;
  }

  async listAllItems(path: string, cursor?: string): Promise<any[]> {
    const { items, next } = await this.getResource(cursor ? `${path}?next=${cursor}` : path);
    return next ? [...items, ...(await this.listAllItems(path, next))] : items;
  }
}
