// Runs a local stack and records the usage that AWS would bill for it.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { type Call, subscribeToCalls } from "../../../infra/local/call-observer.ts";
import { startStack } from "../stack.ts";
import { createDynamoDbMeter } from "./dynamodb.ts";
import { sumUsage, type Usage } from "./prices.ts";
import { countTransitions } from "./transitions.ts";

const BYTES_PER_MEGABYTE = 1024 * 1024;
/** The size of the START, END and REPORT lines that Lambda logs for each invocation. */
const LAMBDA_LOG_BYTES = 400;

interface Invocation {
  service: string;
  event: any;
  result: any;
  ms: number;
}

function getCallUsage({ service, action, input }: Call): Usage {
  switch (service) {
    case "kms":
      return { "KMS requests": 1 };
    case "ses":
      return { "SES mails": 1 };
    case "secretsmanager":
      return { "Secrets Manager requests": 1 };
    case "s3":
      return action === "GET" ? { "S3 reads": 1 } : { "S3 writes": 1 };
    case "events":
      return { "EventBridge events": (input as any).Entries.length };
    // SQS messages are counted on delivery and invocations on execution. The other calls are free.
    case "sqs":
    case "lambda":
    case "states":
    case "cognito-idp":
      return {};
    default:
      throw new Error(`No price is defined for calls to service ${service}`);
  }
}

/** Lists each metric that `log` publishes, as its name followed by its dimension values. */
const parseMetricIds = (log: string): string[] =>
  log
    .split("\n")
    .filter((line) => line.startsWith('{"_aws"'))
    .map((line) => JSON.parse(line))
    .flatMap(({ _aws: { CloudWatchMetrics }, ...values }) =>
      CloudWatchMetrics.flatMap(({ Dimensions, Metrics }) =>
        Dimensions.flatMap((names) =>
          Metrics.map(({ Name }) => [Name, ...names.map((name) => values[name])].join(" ")),
        ),
      ),
    );

/** Starts a stack whose `readUsage` returns the billable usage since its previous call. */
export async function startMeteredStack(workspaceDirectory: string) {
  const calls: Call[] = [];
  const invocations: Invocation[] = [];
  const bytes = { spans: 0, logRead: 0 };

  // On AWS, spans are logged. Here a collector counts their bytes, in a more verbose format.
  const collector = createServer((request, response) => {
    request.on("data", ({ length }) => (bytes.spans += length)).on("end", () => response.end());
  });
  await once(collector.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = collector.address() as AddressInfo;
  process.env.OTEL_EXPORTER_OTLP_ENDPOINT = `http://127.0.0.1:${port}`;

  const stopObserving = subscribeToCalls((call) => call.role !== "local" && calls.push(call));
  const stack = await startStack(workspaceDirectory, async (service, event, run) => {
    const startTime = performance.now();
    const result = await run();
    invocations.push({ service, event, result, ms: performance.now() - startTime });
    return result;
  });
  delete process.env.OTEL_EXPORTER_OTLP_ENDPOINT;
  const measureDynamoDbUsage = createDynamoDbMeter(stack.runtime);

  const getInvocationUsage = ({ service, event, ms }: Invocation): Usage => ({
    "Lambda requests": 1,
    "Lambda GB-seconds": (Math.ceil(ms) / 1000) * stack.getFunctionConfig(service).gigabytes,
    "Log megabytes": LAMBDA_LOG_BYTES / BYTES_PER_MEGABYTE,
    "API Gateway requests": event.rawPath ? 1 : 0,
    // Each message is sent, received and deleted.
    "SQS requests": 3 * (event.Records?.length ?? 0),
  });

  /** Returns the usage since the previous call. No execution may be in progress. */
  async function readUsage() {
    await stack.waitUntilIdle();
    const newInvocations = invocations.splice(0);
    const usages = newInvocations.map(getInvocationUsage);
    for (const call of calls.splice(0))
      usages.push(
        call.service === "dynamodb" ? await measureDynamoDbUsage(call) : getCallUsage(call),
      );

    const turns = newInvocations.filter(({ service }) => service === "orchestrator");
    for (const execution of Map.groupBy(turns, ({ event }) => event.job).values()) {
      const orchestratorResults = execution.map(({ result }) => result);
      const transitionCount = await countTransitions(
        stack.runtime.template,
        execution[0].event,
        orchestratorResults,
      );
      usages.push({ "Step Functions transitions": transitionCount });
    }

    const log = readFileSync(join(stack.dataDirectory, "functions.log")).subarray(bytes.logRead);
    usages.push({ "Log megabytes": (log.length + bytes.spans) / BYTES_PER_MEGABYTE });
    Object.assign(bytes, { spans: 0, logRead: bytes.logRead + log.length });
    return { usage: sumUsage(...usages), metrics: parseMetricIds(String(log)) };
  }

  return { ...stack, readUsage, close: () => stack.close().then(stopObserving) };
}
