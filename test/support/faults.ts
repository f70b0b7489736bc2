// Faults that the local Lambda host injects between a function and its callers.
import { join } from "node:path";
import { SQS } from "@aws-sdk/client-sqs";
import { beforeAll } from "@jest/globals";
import { buildHandler } from "../../infra/bundle.ts";
import type { Fault, Stack } from "./stack.ts";
import { createTempDirectory } from "./workspace.ts";

export const simulateHang: Fault = () => new Promise(() => undefined);
export const simulateCrash: Fault = () =>
  Promise.reject(Object.assign(new Error("Out of memory"), { name: "Runtime.ExitError" }));

/** Returns a fault that counts invocations and blocks them until `releaseCalls` is called. */
export function createGate() {
  const { promise, resolve } = Promise.withResolvers<void>();
  const callGate = {
    callCount: 0,
    releaseCalls: resolve,
    fault: (async (_, run) => {
      callGate.callCount += 1;
      await promise;
      return run();
    }) as Fault,
  };
  return callGate;
}

/** Returns a fault that runs the handler in `entry` instead, with the function's own settings. */
export function useReplacementHandler(entry: string): Fault {
  let bundleDirectory: string;
  beforeAll(async () => {
    bundleDirectory = await createTempDirectory();
    buildHandler(join(import.meta.dirname, entry), bundleDirectory);
  });
  return (event, run) => run(event, join(bundleDirectory, "index.mjs"));
}

/** Builds a request with one line from each of `suppliers`. */
export const buildSupplierRequest = (...suppliers: string[]) => ({
  lines: suppliers.map((supplier) => ({
    description: "Service",
    quantity: 1,
    unitPrice: 10,
    supplier,
  })),
});

export const getAwsConfig = ({ runtime }: Stack) => ({
  endpoint: runtime.endpoint,
  region: "us-east-1",
  credentials: { accessKeyId: "test", secretAccessKey: "test" },
});

/** Subscribes to the on-call topic. Returns a function that lists the alerts published since. */
export async function subscribeToAlerts(stack: Stack) {
  const sqs = new SQS(getAwsConfig(stack));
  const { QueueUrl } = await sqs.createQueue({ QueueName: "pager" });
  const [topic] = stack.runtime.template.listResources("AWS::SNS::Topic");
  await fetch(stack.runtime.endpoint, {
    method: "POST",
    headers: {
      Authorization: "AWS4-HMAC-SHA256 Credential=test/20270101/us-east-1/sns/aws4_request",
    },
    body: new URLSearchParams({
      Action: "Subscribe",
      TopicArn: `arn:aws:sns:us-east-1:000000000000:${topic.id}`,
      Protocol: "sqs",
      Endpoint: "arn:aws:sqs:us-east-1:000000000000:pager",
    }),
  });
  const alerts: { job: string; code: string }[] = [];
  return async () => {
    const { Messages = [] } = await sqs.receiveMessage({
      QueueUrl,
      MaxNumberOfMessages: 10,
      VisibilityTimeout: 600,
    });
    alerts.push(...Messages.map(({ Body }) => JSON.parse(JSON.parse(Body!).Message).detail));
    return alerts;
  };
}
