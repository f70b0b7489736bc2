// Measures latency from request to approver, and throughput, on the local runtime.
import { createWorkspace } from "../company.ts";
import type { Figure } from "../figures.ts";
import { CHAIR_REQUEST, startStack } from "../stack.ts";
import {
  computePercentile,
  measureDurationMs,
  runConcurrently,
  runSequentially,
} from "../timing.ts";

const WARM_UP_JOBS = 40;
const SEQUENTIAL_JOBS = 100;
const CONCURRENT_JOBS = 100;
const CONCURRENCY = 16;

export async function measurePart(): Promise<Figure[]> {
  const stack = await startStack(
    createWorkspace({ people: WARM_UP_JOBS + SEQUENTIAL_JOBS + 2 * CONCURRENT_JOBS }),
  );
  let personIndex = 0;
  const takeNextPerson = () => `p${personIndex++}`;
  const submitRequest = () => stack.submitRequest(CHAIR_REQUEST, takeNextPerson());
  const placeOrder = () => stack.placeOrder(CHAIR_REQUEST, takeNextPerson());
  const measureThroughput = async (runJob: () => Promise<unknown>) =>
    CONCURRENT_JOBS /
    ((await measureDurationMs(() => runConcurrently(CONCURRENCY, CONCURRENT_JOBS, runJob))) / 1000);

  await runConcurrently(CONCURRENCY, WARM_UP_JOBS, placeOrder);
  const latencies = await runSequentially(SEQUENTIAL_JOBS, () => measureDurationMs(submitRequest));
  const [draftsPerSecond, ordersPerSecond] = [
    await measureThroughput(submitRequest),
    await measureThroughput(placeOrder),
  ];
  await stack.close();

  const note = `${CONCURRENCY} at once`;
  return [
    {
      measure: "Request to approver: median",
      value: computePercentile(latencies, 50),
      unit: "ms",
      atMost: 300,
    },
    {
      measure: "Request to approver: p99",
      value: computePercentile(latencies, 99),
      unit: "ms",
      atMost: 1000,
    },
    {
      measure: "Jobs a second, to the approver",
      value: draftsPerSecond,
      unit: "",
      atLeast: 15,
      note,
    },
    {
      measure: "Jobs a second, signed and ordered",
      value: ordersPerSecond,
      unit: "",
      atLeast: 15,
      note,
    },
  ];
}
