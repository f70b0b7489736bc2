// Runs the template's state machine on aws-local-stepfunctions, which has no persistence. Each
// execution is a row that records its current top-level state and that state's input. After a
// crash, the execution re-enters that state.
// One that waits for a task token exists only as its row.
import { randomUUID } from "node:crypto";
import type { DatabaseSync } from "node:sqlite";
import { setImmediate } from "node:timers/promises";
import { StateMachine } from "aws-local-stepfunctions";
import type { Clock } from "./clock.ts";
import { ServiceError } from "./endpoint.ts";
import type { EventEntry } from "./events.ts";
import { measureJsonBytes, QUOTAS } from "./quotas.ts";
import { buildArn, parseLogicalId, type Template, throwUnsupported } from "./template.ts";

type Definition = ConstructorParameters<typeof StateMachine>[0];
type State = Definition["States"][string];
type TaskState = Extract<State, { Type: "Task" }>;
type Json = Parameters<StateMachine["run"]>[0];
type LogEvent =
  ReturnType<StateMachine["run"]>["eventLogs"] extends AsyncIterable<infer Event> ? Event : never;

const WAIT_FOR_TOKEN = "arn:aws:states:::sqs:sendMessage.waitForTaskToken";
const TIMED_OUT = "timed out";
const DATA_LIMIT_ERROR = "States.DataLimitExceeded";

/** History events per task attempt on AWS: scheduled, started and ended, plus submitted for a wait. */
const EVENTS_PER_ATTEMPT = { call: 3, wait: 4 };

interface Execution {
  name: string;
  input: string;
  status: "RUNNING" | "WAITING" | "SUCCEEDED" | "FAILED" | "ABORTED";
  state: string;
  data: string;
  token: string;
  /** The result of the current wait: its output, or `TIMED_OUT`. */
  answer: string | null;
  /** The number of events that the execution's history would have on AWS. */
  events: number;
}

interface MachineOptions {
  template: Template;
  database: DatabaseSync;
  clock: Clock;
  invokeFunction: (name: string, event: unknown) => Promise<unknown>;
  sendMessage: (queueUrl: string, body: string) => Promise<unknown>;
  putEvent: (entry: EventEntry) => void;
}

const listTaskStates = ({ States }: Pick<Definition, "States">): [string, TaskState][] =>
  Object.entries(States).flatMap(([name, state]): [string, TaskState][] => {
    if (state.Type === "Map")
      return listTaskStates(state.ItemProcessor ?? throwUnsupported(`Iterator (${name})`));
    if (state.Type === "Parallel") return state.Branches.flatMap(listTaskStates);
    return state.Type === "Task" ? [[name, state]] : [];
  });

function enforcePayloadLimit(value: unknown): Json {
  if (measureJsonBytes(value) <= QUOTAS.states.payload) return value as Json;
  const error = new Error("A state's input or output is over 256 KB.");
  throw Object.assign(error, { name: DATA_LIMIT_ERROR, isRetryable: false, isCatchable: false });
}

function requireMaxBytes(maxBytes: number, field: string, text: string): void {
  if (Buffer.byteLength(text) > maxBytes)
    throw new ServiceError("ValidationException", `${field} can't be over ${maxBytes} bytes.`);
}

/** Counts the AWS history events for `logEvent`, excluding those of task attempts. */
function countHistoryEvents(logEvent: LogEvent): number {
  if (logEvent.type !== "StateEntered" && logEvent.type !== "StateExited")
    return Number(logEvent.type.startsWith("MapIteration"));
  // Map and Parallel states also have a started and a succeeded event.
  return ["Map", "Parallel"].includes(logEvent.state.type) ? 2 : 1;
}

export class StepFunctions {
  readonly #options: MachineOptions;
  readonly #machineId: string;
  readonly #definition: Definition;
  readonly #abortCallbacks = new Map<string, () => void>();
  #isClosed = false;

  constructor(options: MachineOptions) {
    this.#options = options;
    const [machine, extraMachine] = options.template.listResources<{ DefinitionString: string }>(
      "AWS::StepFunctions::StateMachine",
    );
    if (!machine || extraMachine) throwUnsupported("a template without exactly one state machine");
    this.#machineId = machine.id;
    this.#definition = JSON.parse(machine.properties.DefinitionString);
    for (const [name, { Resource }] of listTaskStates(this.#definition)) {
      const isTopLevelWait = Resource === WAIT_FOR_TOKEN && name in this.#definition.States;
      if (!isTopLevelWait && !Resource.startsWith("arn:aws:lambda:"))
        throwUnsupported(`${Resource} (${name})`);
    }
    options.database.exec(`
      CREATE TABLE IF NOT EXISTS executions (
        name TEXT PRIMARY KEY, input TEXT, status TEXT, state TEXT, data TEXT,
        token TEXT UNIQUE, answer TEXT, events INTEGER, expires INTEGER);
      CREATE INDEX IF NOT EXISTS executions_by_status ON executions (status, expires);
    `);
  }

  /** Resumes the previous run's unfinished executions, and times out overdue waits every minute. */
  resumeExecutions(): void {
    const { clock } = this.#options;
    for (const execution of this.#selectExecutions("status = 'RUNNING'"))
      void this.#runExecution(execution);
    clock.runEvery(60_000, () => {
      for (const execution of this.#selectExecutions(
        "status = 'WAITING' AND expires <= ?",
        clock.now(),
      ))
        this.#completeWait(execution, TIMED_OUT);
    });
  }

  close(): void {
    this.#isClosed = true;
    for (const abort of this.#abortCallbacks.values()) abort();
  }

  StartExecution({ name, input }: { name: string; input: string }): object {
    requireMaxBytes(QUOTAS.states.nameCharacters, "name", name);
    requireMaxBytes(QUOTAS.states.payload, "input", input);
    const [existingExecution] = this.#selectExecutions("name = ?", name);
    const isDuplicateStart =
      existingExecution?.input === input &&
      ["RUNNING", "WAITING"].includes(existingExecution.status);
    if (existingExecution && !isDuplicateStart)
      throw new ServiceError("ExecutionAlreadyExists", `Execution already exists: ${name}`);
    if (!existingExecution) {
      const execution = {
        name,
        input,
        status: "RUNNING",
        state: this.#definition.StartAt,
        data: input,
        token: randomUUID(),
        answer: null,
        // One event for starting the execution, and one for entering its first state.
        events: 2,
      } as const;
      this.#options.database
        .prepare(
          "INSERT INTO executions VALUES (:name, :input, :status, :state, :data, :token, :answer, :events, NULL)",
        )
        .run(execution);
      void this.#runExecution(execution);
    }
    return {
      executionArn: this.#buildExecutionArn(name),
      startDate: this.#options.clock.now() / 1000,
    };
  }

  SendTaskSuccess({ taskToken, output }: { taskToken: string; output: string }): object {
    requireMaxBytes(QUOTAS.states.payload, "output", output);
    const [execution] = this.#selectExecutions("status = 'WAITING' AND token = ?", taskToken);
    if (!execution) throw new ServiceError("TaskTimedOut", "Provided task does not exist anymore");
    this.#completeWait(execution, output);
    return {};
  }

  StopExecution({ executionArn }: { executionArn: string }): object {
    const [execution] = this.#selectExecutions(
      "name = ? AND status IN ('RUNNING', 'WAITING')",
      parseLogicalId(executionArn),
    );
    this.#abortCallbacks.get(parseLogicalId(executionArn))?.();
    if (execution) this.#finishExecution(execution, "ABORTED");
    return { stopDate: this.#options.clock.now() / 1000 };
  }

  #buildExecutionArn(name: string): string {
    return buildArn("states", `execution:${this.#machineId}:${name}`);
  }

  #selectExecutions(where: string, ...values: (string | number)[]): Execution[] {
    return this.#options.database
      .prepare(`SELECT * FROM executions WHERE ${where}`)
      .all(...values) as unknown as Execution[];
  }

  #updateExecution(name: string, fields: Partial<Execution> & { expires?: number }): void {
    const { database } = this.#options;
    const assignments = Object.keys(fields).map((field) => `${field} = :${field}`);
    if (database.isOpen)
      database
        .prepare(`UPDATE executions SET ${assignments.join()} WHERE name = :name`)
        .run({ ...fields, name });
  }

  #completeWait(execution: Execution, waitResult: string): void {
    const changes = { status: "RUNNING", token: randomUUID(), answer: waitResult } as const;
    this.#updateExecution(execution.name, changes);
    void this.#runExecution({ ...execution, ...changes });
  }

  #finishExecution({ name, input }: Execution, status: Execution["status"], error?: string): void {
    if (this.#isClosed) return;
    const detail = {
      executionArn: this.#buildExecutionArn(name),
      stateMachineArn: buildArn("states", `stateMachine:${this.#machineId}`),
      name,
      status,
      input,
      error,
    };
    this.#options.putEvent({
      Source: "aws.states",
      DetailType: "Step Functions Execution Status Change",
      Detail: JSON.stringify(detail),
    });
    this.#updateExecution(name, { status, data: "" });
  }

  /** Runs `execution` from its recorded state until it ends or reaches a wait. */
  async #runExecution(execution: Execution): Promise<void> {
    // During shutdown, a function may still start or resume an execution.
    // It runs at the next start.
    if (this.#isClosed) return;
    const { invokeFunction, sendMessage, clock } = this.#options;
    const { name, state, data, token } = execution;
    let { answer: waitResult, events: eventCount } = execution;
    let isHalted = false;
    // A pending task must settle when the run halts, or the interpreter leaks its timeout timer.
    const haltSignal = Promise.withResolvers<Json>();

    const runWaitTask = async (
      { TimeoutSeconds = Infinity }: TaskState,
      input: Json,
    ): Promise<Json> => {
      const result = waitResult;
      waitResult = null;
      if (result === TIMED_OUT)
        throw Object.assign(new Error("The wait timed out."), { name: "States.Timeout" });
      if (result !== null) return JSON.parse(result);
      const { QueueUrl, MessageBody } = input as { QueueUrl: string; MessageBody: Json };
      // The event log lags behind the interpreter, and the row must record this state first.
      await setImmediate();
      await sendMessage(QueueUrl, JSON.stringify(MessageBody));
      const expires = clock.now() + TimeoutSeconds * 1000;
      if (!isHalted)
        this.#updateExecution(name, {
          status: "WAITING",
          expires,
          events: eventCount + EVENTS_PER_ATTEMPT.wait,
        });
      haltRun();
      return {};
    };
    const runLambdaTask = async ({ Resource }: TaskState, input: Json): Promise<Json> => {
      if (isHalted) return {};
      eventCount += EVENTS_PER_ATTEMPT.call;
      return enforcePayloadLimit(
        await Promise.race([
          invokeFunction(Resource, enforcePayloadLimit(input)),
          haltSignal.promise,
        ]),
      );
    };
    const handlers = listTaskStates(this.#definition).map(([task, definition]) => [
      task,
      async (input: Json) =>
        definition.Resource === WAIT_FOR_TOKEN
          ? runWaitTask(definition, input)
          : runLambdaTask(definition, input),
    ]);

    const machine = new StateMachine(
      { ...this.#definition, StartAt: state },
      { validationOptions: { noValidate: true } },
    );
    const run = machine.run(JSON.parse(data), {
      context: { Task: { Token: token } },
      overrides: { taskResourceLocalHandlers: Object.fromEntries(handlers) },
      noThrowOnAbort: true,
    });
    const haltRun = (): void => {
      isHalted = true;
      haltSignal.resolve({});
      if (this.#abortCallbacks.get(name) === haltRun) this.#abortCallbacks.delete(name);
      run.abort();
    };
    this.#abortCallbacks.set(name, haltRun);
    const errorNamePromise = run.result.then(
      () => undefined,
      (error: Error) => (error.cause as Error).name,
    );

    const failExecution = (error: string): void => {
      haltRun();
      this.#finishExecution(execution, "FAILED", error);
    };

    let isFirstState = true;
    for await (const logEvent of run.eventLogs) {
      if (isHalted) continue;
      // The row already records the first state.
      if (isFirstState && logEvent.type === "StateEntered") {
        isFirstState = false;
        continue;
      }
      eventCount += countHistoryEvents(logEvent);
      if (eventCount >= QUOTAS.states.historyEvents) failExecution("States.Runtime");
      else if (logEvent.type === "StateExited") {
        if (measureJsonBytes(logEvent.state.output) > QUOTAS.states.payload)
          failExecution(DATA_LIMIT_ERROR);
      } else if (logEvent.type === "StateEntered") {
        const { name: stateName, type, input } = logEvent.state;
        if (stateName in this.#definition.States && type !== "Choice")
          this.#updateExecution(name, {
            state: stateName,
            data: JSON.stringify(input),
            answer: null,
            events: eventCount,
          });
      }
    }
    const error = await errorNamePromise;
    if (isHalted) return;
    this.#abortCallbacks.delete(name);
    this.#finishExecution(execution, error ? "FAILED" : "SUCCEEDED", error);
  }
}
