// Runs the template's functions from their real bundles, with their timeouts and reserved concurrency.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { devNull } from "node:os";
import { join } from "node:path";
import type { Writable } from "node:stream";
import {
  COLLECTOR_URL_DESCRIPTION,
  isCollectorUrl,
  type TraceExporter,
} from "../../contracts/governance/trace.ts";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import type { Clock } from "./clock.ts";
import { measureJsonBytes, QUOTAS } from "./quotas.ts";
import { SandboxPool } from "./sandbox-pool.ts";
import { buildArn, parseLogicalId, REGION, SECRET_KEY, type Template } from "./template.ts";

export const MAX_PAYLOAD_BYTES = QUOTAS.lambda.payload;

/** A failed invocation. `name` is the error name that Step Functions would receive. */
export class InvocationError extends Error {
  readonly payload: { errorType: string; errorMessage: string };

  constructor(errorType: string, errorMessage: string) {
    super(JSON.stringify({ errorType, errorMessage }));
    this.name = errorType;
    this.payload = { errorType, errorMessage };
  }
}

export const THROTTLED_ERROR = "Lambda.TooManyRequestsException";

/**
 * Middleware around an invocation. `run` invokes the function, by default with the original event
 * and its own bundle.
 */
export type Interceptor = (
  service: string,
  event: unknown,
  run: (event?: unknown, bundle?: string) => Promise<unknown>,
) => Promise<unknown>;

interface FunctionProperties {
  Code: { S3Key: string };
  Handler: string;
  Role: string;
  Timeout: number;
  MemorySize: number;
  ReservedConcurrentExecutions?: number;
  Environment: { Variables: Record<string, string> };
}

interface HostedFunction extends FunctionProperties {
  id: string;
  service: string;
  runningCount: number;
}

interface HostOptions {
  template: Template;
  endpoint: string;
  clock: Clock;
  log: Writable;
  intercept?: Interceptor;
}

/**
 * Exports spans to the collector in `OTEL_EXPORTER_OTLP_ENDPOINT`,
 * or disables export if it is unset.
 */
function buildTracingEnvironment(): {
  OTEL_TRACES_EXPORTER: TraceExporter;
  OTEL_EXPORTER_OTLP_ENDPOINT?: string;
} {
  const { OTEL_EXPORTER_OTLP_ENDPOINT } = process.env;
  if (!OTEL_EXPORTER_OTLP_ENDPOINT) return { OTEL_TRACES_EXPORTER: "none" };
  if (!isCollectorUrl(OTEL_EXPORTER_OTLP_ENDPOINT))
    throw new InvalidInputError(
      `OTEL_EXPORTER_OTLP_ENDPOINT must be ${COLLECTOR_URL_DESCRIPTION}.`,
    );
  return { OTEL_TRACES_EXPORTER: "otlp", OTEL_EXPORTER_OTLP_ENDPOINT };
}

export class LambdaHost {
  readonly #tracingEnvironment = buildTracingEnvironment();
  readonly #options: HostOptions;
  readonly #functions: HostedFunction[];
  readonly #pools = new Map<string, SandboxPool>();
  #isClosed = false;

  constructor(options: HostOptions) {
    this.#options = options;
    this.#functions = options.template
      .listResources<FunctionProperties>("AWS::Lambda::Function")
      .map(({ id, properties }) => {
        if (measureJsonBytes(properties.Environment.Variables) > QUOTAS.lambda.environment)
          throw new InvocationError(
            "InvalidParameterValueException",
            `${id} has over 4 KB of environment.`,
          );
        const service = properties.Environment.Variables.POWERTOOLS_SERVICE_NAME ?? id;
        return { ...properties, id, service, runningCount: 0 };
      });
  }

  /** `name` is an ARN, a logical id, or a service's name such as `policy`. */
  async invokeFunction(name: string, event: unknown): Promise<unknown> {
    const hostedFunction = this.#findFunction(name);
    if (hostedFunction.runningCount >= (hostedFunction.ReservedConcurrentExecutions ?? Infinity)) {
      throw new InvocationError(THROTTLED_ERROR, "Rate Exceeded.");
    }
    const { clock, intercept } = this.#options;
    const deadline = clock.now() + hostedFunction.Timeout * 1000;
    const timeoutController = new AbortController();
    const timeout = Promise.withResolvers<never>();
    const cancelTimer = clock.runAfter(hostedFunction.Timeout * 1000, () => {
      timeout.reject(
        new InvocationError(
          "Sandbox.Timedout",
          `Task timed out after ${hostedFunction.Timeout} seconds`,
        ),
      );
      timeoutController.abort();
    });
    const runHandler = (input = event, bundle?: string): Promise<unknown> =>
      this.#runInSandbox(hostedFunction, input, {
        deadline,
        signal: timeoutController.signal,
        bundle,
      });

    hostedFunction.runningCount += 1;
    try {
      return await Promise.race([
        timeout.promise,
        intercept ? intercept(hostedFunction.service, event, runHandler) : runHandler(),
      ]);
    } finally {
      hostedFunction.runningCount -= 1;
      cancelTimer();
    }
  }

  /** Loads the functions in `services` sequentially, before their first invocation. */
  async warmFunctions(services: readonly string[]): Promise<void> {
    for (const service of services)
      if (!this.#isClosed) await this.#getPool(this.#findFunction(service)).warmWorker();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#pools.values()].map((pool) => pool.close()));
  }

  #findFunction(name: string): HostedFunction {
    const hostedFunction = this.#functions.find(
      ({ id, service }) => id === parseLogicalId(name) || service === name,
    );
    if (!hostedFunction)
      throw new InvocationError("Lambda.ResourceNotFoundException", `Function not found: ${name}`);
    return hostedFunction;
  }

  /** The developer's environment is not inherited, so their credentials can't reach a function. */
  #getPool(
    { id, Code, Handler, Role, Environment }: HostedFunction,
    bundleOverride?: string,
  ): SandboxPool {
    const { template, endpoint, clock, log } = this.#options;
    const [file, exportName = ""] = Handler.split(".");
    const bundle =
      bundleOverride ??
      join(template.directory, `asset.${Code.S3Key.replace(".zip", "")}`, `${file}.mjs`);
    const env = {
      ...Environment.Variables,
      ...this.#tracingEnvironment,
      // The local OpenID provider listens on loopback, without TLS.
      OIDC_ALLOW_HTTP: "true",
      AWS_REGION: REGION,
      AWS_ENDPOINT_URL: endpoint,
      AWS_ACCESS_KEY_ID: Role,
      AWS_SECRET_ACCESS_KEY: SECRET_KEY,
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_CONFIG_FILE: devNull,
      AWS_SHARED_CREDENTIALS_FILE: devNull,
    };
    const key = `${id} ${bundle}`;
    const pool =
      this.#pools.get(key) ??
      new SandboxPool({ bundle, exportName, env, offset: clock.offset, log });
    this.#pools.set(key, pool);
    return pool;
  }

  async #runInSandbox(
    hostedFunction: HostedFunction,
    event: unknown,
    { deadline, signal, bundle }: { deadline: number; signal: AbortSignal; bundle?: string },
  ): Promise<unknown> {
    // Simulates a power failure: the caller gets no response, and retries after a restart.
    if (this.#isClosed) return new Promise(() => undefined);
    const payload = JSON.stringify(event);
    if (Buffer.byteLength(payload) > MAX_PAYLOAD_BYTES)
      throw new InvocationError("Lambda.RequestTooLargeException", "The event is over 6 MB.");

    const pool = this.#getPool(hostedFunction, bundle);
    const worker = await pool.acquireWorker();
    if (signal.aborted) return pool.releaseWorker(worker);
    const context = {
      awsRequestId: randomUUID(),
      functionName: hostedFunction.id,
      memoryLimitInMB: String(hostedFunction.MemorySize),
      invokedFunctionArn: buildArn("lambda", `function:${hostedFunction.id}`),
    };
    worker.postMessage({ payload, deadline, context });
    const [outcome] = await once(worker, "message", { signal }).catch((error: Error) => {
      pool.discardWorker(worker);
      throw new InvocationError("Runtime.ExitError", error.message);
    });
    pool.releaseWorker(worker);

    if (outcome.error)
      throw new InvocationError(outcome.error.errorType, outcome.error.errorMessage);
    if (Buffer.byteLength(outcome.payload) > MAX_PAYLOAD_BYTES)
      throw new InvocationError("Function.ResponseSizeTooLarge", "The result is over 6 MB.");
    return JSON.parse(outcome.payload);
  }
}
