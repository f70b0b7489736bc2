// A worker's only access to external systems. It enforces scope, rights, breakers and timeouts.
import { computeDigest } from "../../contracts/digest.ts";
import type { Envelope, ExecutionReport } from "../../contracts/governance/envelope.ts";
import type {
  AgentRegistry,
  SkillSpec,
  ToolSpec,
} from "../../contracts/governance/registry-spec.ts";
import { buildServerCircuitName } from "./breakers.ts";
import { getViolationResponse } from "./containment.ts";
import type { Meter } from "./meter.ts";
import { RefusalError } from "./refusal-error.ts";

/** The original call plus two repeats from the cache. */
const MAX_IDENTICAL_CALLS = 3;

export type ToolArguments = Record<string, unknown>;

export interface Toolbox {
  /** Calls a tool for the agent's own code. The call is never served from the cache. */
  callTool(tool: string, args: ToolArguments): Promise<unknown>;
  /**
   * Calls a tool that a model chose. The call is counted, and a repeat is served from the job's
   * cache. If `wasOffered` is false the call never runs, even if the task's own code may make it.
   */
  callToolForModel(tool: string, args: ToolArguments, wasOffered?: boolean): Promise<unknown>;
  /**
   * Runs a call to a dependency that is not a tool, such as `model:bedrock`,
   * behind the breaker of `circuit`.
   */
  runWithBreaker<T>(circuit: string, operation: () => Promise<T>): Promise<T>;
}

export interface ToolPorts {
  invoke(
    server: string,
    tool: string,
    args: ToolArguments,
    options: { signal: AbortSignal; traceparent: string },
  ): Promise<unknown>;
  cache: {
    get(job: string, callDigest: string): Promise<unknown>;
    set(job: string, callDigest: string, result: unknown): Promise<void>;
  };
}

interface ToolboxContext {
  registry: AgentRegistry;
  skill: SkillSpec;
  envelope: Envelope;
  report: ExecutionReport;
  meter: Meter;
  signal: AbortSignal;
  /** Ends the task, even if the agent catches the error that this throws. */
  stopTask: (refusal: RefusalError) => never;
}

/**
 * Creates the toolbox for one task. It records calls, incidents and circuit results in
 * `context.report`.
 */
export function createToolbox(context: ToolboxContext, ports: ToolPorts): Toolbox {
  const { registry, skill, envelope, report, meter, signal, stopTask } = context;
  const { job, constraints, onBehalfOf, openBreakers, traceparent } = envelope;
  const addUnique = (list: string[], name: string): unknown =>
    list.includes(name) || list.push(name);

  function authorizeTool(tool: string): ToolSpec {
    signal.throwIfAborted();
    const response = getViolationResponse(tool, skill, registry, [
      ...constraints.incidents,
      ...report.incidents,
    ]);
    if (response) {
      const name = tool.slice(0, 100);
      report.incidents.push({ tool: name, response });
      const refusal = new RefusalError("contained", `${name} is outside this task's scope.`);
      throw response === "stop" ? stopTask(refusal) : refusal;
    }
    const spec = registry.tools[tool] as ToolSpec;
    if (onBehalfOf.rights.includes(spec.right)) return spec;
    throw new RefusalError("forbidden", `${onBehalfOf.person} may not use ${tool}.`);
  }

  async function runWithBreaker<T>(circuit: string, operation: () => Promise<T>): Promise<T> {
    try {
      if (openBreakers.includes(circuit))
        throw new RefusalError("dependency-down", `${circuit} is down.`);
      const result = await operation();
      addUnique(report.reached, circuit);
      return result;
    } catch (error) {
      const isUnrelatedToCircuit =
        signal.aborted || (error instanceof RefusalError && error.code !== "dependency-down");
      if (!isUnrelatedToCircuit) addUnique(report.failed, circuit);
      throw error;
    }
  }

  function invokeTool(
    tool: string,
    { server, timeoutSeconds }: ToolSpec,
    args: ToolArguments,
  ): Promise<unknown> {
    const timeoutSignal = AbortSignal.any([signal, AbortSignal.timeout(timeoutSeconds * 1000)]);
    return runWithBreaker(buildServerCircuitName(server), () =>
      ports.invoke(server, tool, args, { signal: timeoutSignal, traceparent }),
    );
  }

  return {
    runWithBreaker,
    callTool: async (tool, args) => invokeTool(tool, authorizeTool(tool), args),
    async callToolForModel(tool, args, wasOffered = true) {
      meter.chargeUsage({ toolCalls: 1 });
      const spec = authorizeTool(tool);
      if (!wasOffered) throw new Error(`${tool} was not offered.`);
      const callDigest = computeDigest([tool, args]).slice(0, 24);
      const previousCallCount =
        (constraints.calls[callDigest] ?? 0) +
        report.calls.filter((previousDigest) => previousDigest === callDigest).length;
      report.calls.push(callDigest);
      if (previousCallCount >= MAX_IDENTICAL_CALLS)
        throw new Error("This exact call has been repeated twice already.");
      const cachedResult =
        previousCallCount > 0 ? await ports.cache.get(job, callDigest) : undefined;
      if (cachedResult !== undefined) return cachedResult;
      const result = await invokeTool(tool, spec, args);
      await ports.cache.set(job, callDigest, result);
      return result;
    },
  };
}
