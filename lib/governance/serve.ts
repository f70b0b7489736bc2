// The worker's side of a delegation.
// Every agent gets this behaviour from its entry in the agent registry.
import { RULES_EXECUTOR } from "../../contracts/governance/compliance.ts";
import {
  Envelope,
  ENVELOPE_VERSION,
  type ExecutionReport,
  type TaskOutcome,
  type WorkerReply,
} from "../../contracts/governance/envelope.ts";
import type { AgentRegistry, SkillSpec } from "../../contracts/governance/registry-spec.ts";
import type { Switches } from "../../contracts/governance/state.ts";
import { createMeter, type Meter } from "./meter.ts";
import { RefusalError } from "./refusal-error.ts";
import { findSwitchHold } from "./switches.ts";
import { createToolbox, type Toolbox, type ToolPorts } from "./toolbox.ts";

/** Most tasks finish before the first cancellation check, and so never pay for one. */
const CANCELLATION_POLL_INTERVAL_MS = 2000;

/** What a skill receives besides its input. */
export interface TaskContext<Output = unknown> {
  envelope: Envelope;
  tools: Toolbox;
  meter: Meter;
  /** Aborted when the job is cancelled or the task is stopped. */
  signal: AbortSignal;
  /** Sets the result to return if the task reaches a limit before it finishes. */
  setPartialResult: (partial: Output) => void;
  /**
   * Saves the state of an external operation.
   * The next attempt receives it, unless this one ends with a result.
   */
  saveResumeState: (resumeState: string) => void;
  /** Records that `model` responded, and whether trusted code accepted all of its output. */
  recordModelUse: (model: string, isGrounded: boolean) => void;
}

export type Skills = Record<string, (input: never, taskContext: TaskContext) => unknown>;

export interface WorkerPorts extends ToolPorts {
  getSwitches(): Promise<Switches>;
  isCancelled(job: string): Promise<boolean>;
}

interface Worker {
  registry: AgentRegistry;
  agent: string;
  skills: Skills;
  ports: WorkerPorts;
}

/** Validates `rawEnvelope`, and throws `RefusalError` unless this agent may act on it now. */
async function acceptEnvelope(
  rawEnvelope: unknown,
  { registry, agent, ports }: Worker,
): Promise<{ envelope: Envelope; skill: SkillSpec; input: unknown }> {
  const version = (rawEnvelope as Partial<Envelope> | undefined)?.version ?? ENVELOPE_VERSION;
  if (version !== ENVELOPE_VERSION)
    throw new RefusalError("unsupported-version", "The envelope's version is unknown.");
  const envelope = Envelope.safeParse(rawEnvelope).data;
  if (!envelope) throw new RefusalError("bad-input", "The envelope fails its schema.");

  const { type, schemaVersion, onBehalfOf, deadline, hops } = envelope;
  const skill = registry.agents[agent]?.skills[type];
  if (!skill) throw new RefusalError("bad-input", `${agent} has no skill ${type}.`);
  if (schemaVersion !== skill.version) {
    throw new RefusalError(
      "unsupported-version",
      `${type} is at version ${skill.version}, not ${schemaVersion}.`,
    );
  }
  const input = skill.input.safeParse(envelope.input);
  if (!input.success) {
    throw new RefusalError(
      "bad-input",
      `The input fails its schema at ${input.error.issues[0]?.path.join(".")}.`,
    );
  }
  if (!onBehalfOf.rights.includes(skill.right)) {
    throw new RefusalError(
      "forbidden",
      `${onBehalfOf.person} does not have the right to ${skill.right}.`,
    );
  }
  if (Date.parse(deadline) < Date.now())
    throw new RefusalError("expired", "The task's deadline has passed.");
  // The orchestrator also checks the switches,
  // but a throttled task may start long after that check.
  const switchHold = findSwitchHold(
    await ports.getSwitches(),
    { agent, skill: type, hops },
    registry,
  );
  if (switchHold) throw new RefusalError("switched-off", switchHold.reason);
  return { envelope, skill, input: input.data };
}

/**
 * Lists the postconditions that a result violates, for each model that contributed to it, or for
 * `RULES_EXECUTOR` if none did.
 */
function checkPostconditions(
  { clauses: postconditions }: SkillSpec,
  [input, output]: [unknown, unknown],
  groundedByModel: ReadonlyMap<string, boolean>,
): ExecutionReport["checks"] {
  if (!postconditions) return undefined;
  const listViolations = (isGrounded: boolean): string[] =>
    Object.entries(postconditions)
      .filter(([, { check }]) => !check(input as never, output as never, isGrounded))
      .map(([name]) => name);
  if (groundedByModel.size === 0) return { [RULES_EXECUTOR]: listViolations(true) };
  return Object.fromEntries(
    [...groundedByModel].map(([model, isGrounded]) => [model, listViolations(isGrounded)]),
  );
}

async function executeTask(
  rawEnvelope: unknown,
  worker: Worker,
  report: ExecutionReport,
): Promise<TaskOutcome> {
  const { envelope, skill, input } = await acceptEnvelope(rawEnvelope, worker);
  const { registry, skills, ports } = worker;

  const abortController = new AbortController();
  const { signal } = abortController;
  const abortPromise = new Promise<never>((_, reject) =>
    signal.addEventListener("abort", () => reject(signal.reason)),
  );
  const stopTask = (refusal: RefusalError): never => {
    abortController.abort(refusal);
    throw refusal;
  };
  const cancellationTimer = setInterval(() => {
    if (envelope.constraints.afterCancellation) return;
    const abortIfCancelled = (isCancelled: boolean): unknown =>
      isCancelled && abortController.abort(new RefusalError("cancelled", "The job was cancelled."));
    // A failed check is ignored, because the next interval repeats it.
    ports.isCancelled(envelope.job).then(abortIfCancelled, () => undefined);
  }, CANCELLATION_POLL_INTERVAL_MS);

  let partialResult: unknown;
  const groundedByModel = new Map<string, boolean>();
  /** A result that fails the output schema never leaves the worker. */
  const validateOutcome = (answer: TaskOutcome & { result: unknown }): TaskOutcome => {
    const output = skill.output.safeParse(answer.result);
    if (!output.success)
      return { outcome: "failure", code: "invalid-reply", message: "its result fails the schema" };
    report.checks = checkPostconditions(skill, [input, output.data], groundedByModel);
    return answer;
  };
  const meter = createMeter(envelope, report, stopTask);
  const tools = createToolbox(
    { registry, skill, envelope, report, meter, signal, stopTask },
    ports,
  );
  const taskContext = {
    envelope,
    tools,
    meter,
    signal,
    setPartialResult: (partial: unknown) => void (partialResult = partial),
    saveResumeState: (resumeState: string) => void (report.memo = resumeState),
    recordModelUse: (model: string, isGrounded: boolean) =>
      void groundedByModel.set(model, isGrounded && groundedByModel.get(model) !== false),
  };
  const startTimeMs = Date.now();
  try {
    const skillPromise = (async () => skills[envelope.type]?.(input as never, taskContext))();
    const result = await Promise.race([abortPromise, skillPromise]);
    signal.throwIfAborted();
    return validateOutcome({ outcome: "result", result });
  } catch (error) {
    const isLimitReached = error instanceof RefusalError && error.code === "limit-reached";
    if (!isLimitReached || partialResult === undefined) throw error;
    return validateOutcome({ outcome: "partial", result: partialResult, message: error.message });
  } finally {
    clearInterval(cancellationTimer);
    report.usage.milliseconds = Math.min(
      Date.now() - startTimeMs,
      envelope.slice.milliseconds ?? 0,
    );
  }
}

/** Runs one task. It never throws: the reply always reports the outcome and the usage. */
export async function serveTask(rawEnvelope: unknown, worker: Worker): Promise<WorkerReply> {
  const report: ExecutionReport = { usage: {}, calls: [], reached: [], failed: [], incidents: [] };
  const answer = await executeTask(rawEnvelope, worker, report).catch(
    (error: unknown): TaskOutcome => {
      const message = (error instanceof Error ? error.message : String(error)).slice(0, 500);
      return error instanceof RefusalError
        ? { outcome: "refusal", code: error.code, message, ...error.details }
        : { outcome: "failure", code: "error", message };
    },
  );
  return { answer, account: report };
}
