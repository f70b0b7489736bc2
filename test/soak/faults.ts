// Injects faults between each function and its callers.
import { join } from "node:path";
import { type Interceptor, InvocationError } from "../../infra/local/lambda.ts";
import { Template } from "../../infra/local/template.ts";
import type { Random } from "./random.ts";

export const FAULT_INJECTOR_PATH = join(import.meta.dirname, "fault-injector.js");

/** Frequency per 100 invocations. */
const FAULT_WEIGHTS = {
  none: 91,
  "dies before it starts": 1,
  "dies between writes": 3,
  "dies after its writes": 2,
  "a write's answer is lost": 3,
};

/** Frequency per 100 queue messages. */
const DELIVERY_WEIGHTS = { once: 91, late: 3, "twice at once": 3, "again later": 3 };

export const FAULT_NAMES = [
  ...Object.keys(FAULT_WEIGHTS).slice(1),
  ...Object.keys(DELIVERY_WEIGHTS).slice(1),
];

/** The state machine retries the first error itself. The second counts towards a breaker. */
const CRASH_ERROR_WEIGHTS = { "Lambda.ServiceException": 9, "Runtime.ExitError": 1 };

interface FaultObserver {
  recordFault(name: string): void;
  /** Whether the function's thread should measure its heap after this invocation. */
  shouldSampleHeap(service: string): boolean;
  recordHeapSample(thread: string, bytes: number): void;
}

export function getBundlePaths(assembly: string) {
  const functions = new Template(assembly, { site: "", aws: "" }).listResources<any>(
    "AWS::Lambda::Function",
  );
  return new Map(
    functions.map(({ id, properties: { Code, Environment } }) => [
      Environment.Variables.POWERTOOLS_SERVICE_NAME ?? id,
      join(assembly, `asset.${Code.S3Key.replace(".zip", "")}`, "index.mjs"),
    ]),
  );
}

export function createFaultInterceptor(
  random: Random,
  assembly: string,
  observer: FaultObserver,
): Interceptor {
  const bundles = getBundlePaths(assembly);

  const invokeWithFaults: Interceptor = async (service, event, run) => {
    const fault = random.pickWeighted(FAULT_WEIGHTS);
    const throwCrash = () => {
      observer.recordFault(fault);
      throw new InvocationError(random.pickWeighted(CRASH_ERROR_WEIGHTS), fault);
    };
    if (fault === "dies before it starts") throwCrash();
    const isWriteFault = fault === "dies between writes" || fault === "a write's answer is lost";
    const injectorEvent = {
      bundle: bundles.get(service),
      event,
      fault,
      write: isWriteFault ? random.pickItem([1, 2, 2, 2, 3, 3, 4, 5]) : undefined,
      shouldSampleHeap: observer.shouldSampleHeap(service),
    };
    const { result, error, isInjected, heapSample }: any = await run(
      injectorEvent,
      FAULT_INJECTOR_PATH,
    );
    if (heapSample) observer.recordHeapSample(`${service} ${heapSample.thread}`, heapSample.bytes);
    if (fault === "dies after its writes" || (isInjected && fault === "dies between writes"))
      throwCrash();
    if (isInjected) observer.recordFault(fault);
    if (error) throw new InvocationError(error.name, error.message);
    return result ?? null;
  };

  /** A message that is reported as failed stays in its queue, and is redelivered minutes later. */
  const deliverWithFaults: Interceptor = async (service, { Records }: any, run) => {
    const deliveries = Records.map((record) => ({
      record,
      mode: random.pickWeighted(DELIVERY_WEIGHTS),
    }));
    const selectRecords = (...modes: string[]) =>
      deliveries.filter(({ mode }) => modes.includes(mode)).map(({ record }) => record);
    for (const { mode } of deliveries) if (mode !== "once") observer.recordFault(mode);
    const batches = [
      selectRecords("once", "twice at once", "again later"),
      selectRecords("twice at once"),
    ];
    const responses = batches
      .filter((batch) => batch.length > 0)
      .map((batch): Promise<any> => invokeWithFaults(service, { Records: batch }, run));
    await Promise.allSettled(responses);
    return {
      batchItemFailures: [
        ...(await Promise.all(responses)).flatMap((response) => response?.batchItemFailures ?? []),
        ...selectRecords("late", "again later").map(({ messageId }) => ({
          itemIdentifier: messageId,
        })),
      ],
    };
  };

  return (service, event: any, run) => {
    if (service === "publish") return run();
    return (event.Records ? deliverWithFaults : invokeWithFaults)(service, event, run);
  };
}
