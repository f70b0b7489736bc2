// Runs the local runtime in this process, with helpers that call its HTTP API as a given person.
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { loadWorkspace } from "../../cli/files.ts";
import { synthesizeAssembly } from "../../cli/local/assembly.ts";
import { subscribeToCalls } from "../../infra/local/call-observer.ts";
import type { Interceptor } from "../../infra/local/lambda.ts";
import { startRuntime } from "../../infra/local/runtime.ts";
import { REGION } from "../../infra/local/template.ts";
import { createTempDirectory } from "./temp-files.ts";

const MILESTONE_TIMEOUT_MS = 120_000;
const IDLE_POLL_INTERVAL_MS = 100;

export const CHAIR_REQUEST = { lines: [{ sku: "CHR-100", quantity: 1 }] };

/** Returns an environment with dummy credentials and none of this machine's AWS settings. */
export const buildAwsEnv = (endpoint: string, role = "local") => ({
  AWS_REGION: REGION,
  AWS_ENDPOINT_URL: endpoint,
  AWS_ACCESS_KEY_ID: role,
  AWS_SECRET_ACCESS_KEY: "local",
  AWS_EC2_METADATA_DISABLED: "true",
});

export type Stack = Awaited<ReturnType<typeof startStack>>;

export async function startStack(
  workspaceDirectory: string,
  intercept: Interceptor = (_, __, run) => run(),
) {
  const dataDirectory = createTempDirectory();
  const activity = { running: 0, started: 0 };
  const runtime = await startRuntime({
    assembly: await synthesizeAssembly(),
    data: dataDirectory,
    port: 0,
    workspace: await loadWorkspace(workspaceDirectory),
    intercept(...invocation) {
      activity.started += 1;
      activity.running += 1;
      return intercept(...invocation).finally(() => (activity.running -= 1));
    },
  });
  const { url, template, endpoint } = runtime;

  // Milestones are detected from AWS calls, because polling would add to the usage and timings.
  const milestones = new EventEmitter().setMaxListeners(0);
  const reachedMilestones = new Set<string>();
  const pendingIds = new Set<string>();
  const stopObserving = subscribeToCalls(({ service, input }) => {
    const milestone = { ses: "mailed", events: "finished" }[service];
    const inputJson = milestone ? JSON.stringify(input) : "";
    if (milestone === "finished" && !inputJson.includes("The request is ordered")) return;
    for (const id of pendingIds) {
      if (!inputJson.includes(id)) continue;
      reachedMilestones.add(`${milestone} ${id}`);
      milestones.emit(`${milestone} ${id}`);
      if (milestone === "finished") pendingIds.delete(id);
    }
  });
  const waitForMilestone = async (milestone: string) =>
    reachedMilestones.has(milestone) ||
    once(milestones, milestone, { signal: AbortSignal.timeout(MILESTONE_TIMEOUT_MS) });

  const tokens = new Map<string, string>();
  async function getAuthHeaders(person: string) {
    if (!tokens.has(person)) {
      const init = { method: "POST", body: JSON.stringify({ person }) };
      tokens.set(person, (await (await fetch(`${url}/local/token`, init)).json()).token);
    }
    const token = tokens.get(person);
    return { Authorization: `Bearer ${token}`, Cookie: `session=${token}` };
  }

  async function callApi(person: string, path: string, body?: object) {
    const response = await fetch(`${url}/v1${path}`, {
      headers: await getAuthHeaders(person),
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`API call to ${path} failed: ${await response.text()}`);
    return response.json();
  }

  /** Submits a request, and returns its ID once a mail about it has been sent. */
  async function submitRequest(input: object, person = "requester"): Promise<string> {
    const { id } = await callApi(person, "/requests", input);
    pendingIds.add(id);
    await waitForMilestone(`mailed ${id}`);
    return id;
  }

  /** Submits a request, has a buyer and any other approvers sign, and waits until it is ordered. */
  async function placeOrder(input: object, person?: string) {
    const id = await submitRequest(input, person);
    const approval = { revision: 1, decision: "approve", comment: "Agreed" };
    for (let signer = "buyer-1"; signer;)
      [signer] = (await callApi(signer, `/requests/${id}/decisions`, approval)).waitingOn;
    await waitForMilestone(`finished ${id}`);
    return id;
  }

  /** Advances the clock, and waits for the schedules that become due. */
  async function advanceClock(milliseconds: number) {
    runtime.clock.advanceTime(milliseconds);
    tokens.clear();
    await waitUntilIdle();
  }

  async function waitUntilIdle() {
    for (
      let lastStartedCount = -1;
      activity.running > 0 || lastStartedCount < activity.started;
      await setTimeout(IDLE_POLL_INTERVAL_MS)
    )
      lastStartedCount = activity.started;
  }

  /** Returns what is needed to run the function `service` in another process. */
  function getFunctionConfig(service: string) {
    const { Code, Role, Environment, MemorySize } = template
      .listResources<any>("AWS::Lambda::Function")
      .map(({ properties }) => properties)
      .find((properties) => properties.Environment.Variables.POWERTOOLS_SERVICE_NAME === service);
    return {
      bundle: join(template.directory, `asset.${Code.S3Key.replace(".zip", "")}`, "index.mjs"),
      env: { ...Environment.Variables, ...buildAwsEnv(endpoint, Role), OIDC_ALLOW_HTTP: "true" },
      gigabytes: MemorySize / 1024,
    };
  }

  async function closeStack() {
    await waitUntilIdle();
    stopObserving();
    await runtime.close();
  }

  return {
    runtime,
    dataDirectory,
    getAuthHeaders,
    callApi,
    submitRequest,
    placeOrder,
    advanceClock,
    waitUntilIdle,
    getFunctionConfig,
    close: closeStack,
  };
}
