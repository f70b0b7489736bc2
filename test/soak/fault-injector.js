// Wraps a function's real bundle in its thread, and injects faults into the invocation's AWS calls.
import { subscribe } from "node:diagnostics_channel";
import { pathToFileURL } from "node:url";
import { threadId } from "node:worker_threads";
import { measureLiveBytes } from "./heap.js";

const READ_OPERATIONS = /\.(Get\w+|BatchGetItem|Query)$/;

/** A new thread's heap grows by several megabytes while its code is compiled. */
const WARM_UP_CALLS = 100;

let callCount = 0;
let invocation = { writes: 0 };

subscribe("http.client.request.created", ({ request }) => {
  const isWrite =
    request.method !== "GET" && !READ_OPERATIONS.test(request.getHeader("x-amz-target"));
  if (isWrite) invocation.writes += 1;
  const isTargetWrite = isWrite && invocation.writes === invocation.write;
  if (isTargetWrite) invocation.isInjected = true;
  if (invocation.isInjected && invocation.fault === "dies between writes")
    request.destroy(new Error("Injected fault: the function crashed between writes"));
  // The write succeeds, but the caller sees a 500 response and retries it.
  else if (isTargetWrite)
    request.prependOnceListener("response", (response) => (response.statusCode = 500));
});

const sampleHeap = () => ({ thread: threadId, bytes: measureLiveBytes() });

export async function handler({ bundle, event, fault, write, shouldSampleHeap }, context) {
  const bundleModule = await import(pathToFileURL(bundle).href);
  invocation = { fault, write, writes: 0 };
  const outcome = await bundleModule.handler(event, context).then(
    (result) => ({ result }),
    ({ name, message }) => ({ error: { name, message } }),
  );
  const isWarm = (callCount += 1) > WARM_UP_CALLS;
  return {
    ...outcome,
    isInjected: invocation.isInjected,
    heapSample: shouldSampleHeap && isWarm ? sampleHeap() : undefined,
  };
}
