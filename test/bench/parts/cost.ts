// Measures the usage of a catalogue order with one approver,
// and the AWS cost of such orders and of an idle stack.
import { createWorkspace, removeSecondBuyer } from "../company.ts";
import { computeFixedUsage, HOURS_PER_MONTH } from "../cost/fixed-usage.ts";
import { startMeteredStack } from "../cost/meter.ts";
import { computeBill, scaleUsage, sumUsage, type Usage } from "../cost/prices.ts";
import { type Figure, formatNumber } from "../figures.ts";
import { CHAIR_REQUEST } from "../stack.ts";
import { runSequentially, sumValues } from "../timing.ts";

const WARM_UP_ORDERS = 10;
const MEASURED_ORDERS = 10;
const MINUTE_MS = 60_000;

function buildCostFigures(measure: string, usage: Usage, atMost: number): Figure[] {
  const bill = computeBill(usage);
  return [
    { measure, value: sumValues(bill.map(({ dollars }) => dollars)), unit: "$", atMost },
    ...bill.map(({ item, count, dollars }) => ({
      measure: `  ${item}`,
      value: dollars,
      unit: "$",
      note: formatNumber(count),
    })),
  ];
}

export async function measurePart(): Promise<Figure[]> {
  const stack = await startMeteredStack(
    removeSecondBuyer(createWorkspace({ people: WARM_UP_ORDERS + MEASURED_ORDERS })),
  );
  await stack.readUsage();
  await runSequentially(60, () => stack.advanceClock(MINUTE_MS));
  const idleHour = await stack.readUsage();

  // Each order has a different requester, or it would be flagged as a duplicate.
  const orders = await runSequentially(WARM_UP_ORDERS + MEASURED_ORDERS, async (index) => {
    const id = await stack.placeOrder(CHAIR_REQUEST, `p${index}`);
    await stack.waitUntilIdle();
    // The sweep revisits each of a job's inputs, which is part of the order's usage.
    await stack.advanceClock(MINUTE_MS);
    const reading = await stack.readUsage();
    const { tokens } = (await stack.callApi("auditor", `/requests/${id}`)).usage;
    await stack.readUsage();
    return { ...reading, tokens };
  });
  await stack.close();

  const measuredOrders = orders.slice(WARM_UP_ORDERS);
  const usagePerOrder = scaleUsage(
    sumUsage(...measuredOrders.map(({ usage }) => usage)),
    1 / MEASURED_ORDERS,
  );
  // A metric is billed per hour, however often it is sent,
  // so the orders' metrics count as idle cost.
  const metrics = new Set([idleHour, ...measuredOrders].flatMap((reading) => reading.metrics));
  const idleUsage = sumUsage(
    computeFixedUsage(stack.runtime.template.directory),
    scaleUsage(idleHour.usage, HOURS_PER_MONTH),
    { "Custom metrics": metrics.size },
  );
  const buildCountFigure = (measure: string, value: number | undefined, atMost: number) => ({
    measure: `A catalogue order: ${measure}`,
    value: value && Number(value.toFixed(1)),
    unit: "",
    atMost,
  });
  return [
    buildCountFigure("state transitions", usagePerOrder["Step Functions transitions"], 30),
    buildCountFigure("write units", usagePerOrder["DynamoDB write units"], 40),
    buildCountFigure(
      "tokens",
      sumValues(measuredOrders.map(({ tokens }) => tokens)) / MEASURED_ORDERS,
      0,
    ),
    ...buildCostFigures("1,000 orders", scaleUsage(usagePerOrder, 1000), 1),
    ...buildCostFigures("An idle stack, a month", idleUsage, 10),
  ];
}
