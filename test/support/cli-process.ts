// Runs the `runCli` command in a child process.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterEach } from "@jest/globals";
import { createClient } from "./client.ts";
import { ROOT } from "./workspace.ts";

const CLI_PATH = join(ROOT, "bin", "countersign.ts");

export function runCli(args: string[], env: Record<string, string> = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = {
      cwd: ROOT,
      env: { ...process.env, INIT_CWD: ROOT, ...env },
      maxBuffer: 2 ** 26,
    };
    execFile(process.execPath, [CLI_PATH, ...args], options, (error, stdout, stderr) =>
      resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
    );
  });
}

const killCallbacks = new Set<() => Promise<void>>();
afterEach(() => Promise.all([...killCallbacks].map((killProcess) => killProcess())));

/** Runs `countersign start`, and returns a client once it is ready. It is killed after the test. */
export async function startCliServer(...args: string[]) {
  const child = spawn(process.execPath, [CLI_PATH, "start", "--port", "0", "--json", ...args], {
    cwd: ROOT,
  });
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  const exitEvent = once(child, "exit");
  async function killProcess() {
    killCallbacks.delete(killProcess);
    child.kill("SIGKILL");
    await exitEvent;
  }
  killCallbacks.add(killProcess);
  const emptyLineOnExit = exitEvent.then(() => [JSON.stringify({})]);
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), emptyLineOnExit]);
  const { url } = JSON.parse(line);
  if (!url) throw new Error(`countersign start exited without printing a url. stderr: ${stderr}`);
  return { ...createClient(url), killProcess, getStderr: () => stderr };
}
