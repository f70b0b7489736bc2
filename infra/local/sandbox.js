// A Lambda execution environment: a thread that loads a bundle and handles one event at a time. It
// is plain JavaScript, so that starting a thread does not also load the TypeScript stripper.
import { pathToFileURL } from "node:url";
import { parentPort, workerData } from "node:worker_threads";

const { bundle, exportName, offset } = workerData;

const RealDate = Date;
const getCurrentTime = () => RealDate.now() + offset[0];
globalThis.Date = new Proxy(RealDate, {
  construct: (target, args, newTarget) =>
    Reflect.construct(target, args.length > 0 ? args : [getCurrentTime()], newTarget),
  get: (target, name) => (name === "now" ? getCurrentTime : target[name]),
});

const { [exportName]: handler } = await import(pathToFileURL(bundle).href);

async function invokeHandler({ payload, deadline, context }) {
  try {
    const result = await handler(JSON.parse(payload), {
      ...context,
      getRemainingTimeInMillis: () => deadline - getCurrentTime(),
    });
    return { payload: JSON.stringify(result ?? null) };
  } catch (error) {
    return { error: { errorType: error.name, errorMessage: error.message } };
  }
}

parentPort.on(
  "message",
  (invocation) => void invokeHandler(invocation).then((outcome) => parentPort.postMessage(outcome)),
);
parentPort.postMessage("ready");
