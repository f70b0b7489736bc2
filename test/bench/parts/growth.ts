// Measures how CPU time and peak memory grow when the input is ten times as large.
import assert from "node:assert/strict";
import {
  createWorkspace,
  EXAMPLE_WORKSPACE,
  type WorkspaceSize,
  writeRequestFile,
} from "../company.ts";
import { type Figure, formatNumber } from "../figures.ts";
import { startStack } from "../stack.ts";
import { createJobSeeder } from "../stored-jobs.ts";
import { computeMedian, runCli, runColdStart, runSequentially, sumValues } from "../timing.ts";

interface ResourceUsage {
  cpuMs: number;
  megabytes: number;
}

const PAGES = ["/", "/all", "/orders", "/spend", "/budgets"];

function buildGrowthFigures(
  label: string,
  size: number,
  [small, large]: ResourceUsage[],
  atMost: number,
): Figure[] {
  const buildRatioFigure = (name: string, field: keyof ResourceUsage, unit: string) => ({
    measure: `${label}, ${formatNumber(size)} to ${formatNumber(10 * size)}: ${name}`,
    value: large[field] / small[field],
    unit: "×",
    atMost,
    note: `${formatNumber(small[field])} to ${formatNumber(large[field])} ${unit}`,
  });
  return [
    buildRatioFigure("time", "cpuMs", "ms of CPU"),
    buildRatioFigure("memory", "megabytes", "MB"),
  ];
}

async function measureCheck(file: string, size: WorkspaceSize) {
  const workspace = createWorkspace({ items: 1000, ...size });
  const usage = await runCli(["check", file, "--workspace", workspace, "--as", "requester"]);
  assert.equal(usage.status, 0, usage.stdout);
  return usage;
}

/** Measures the console's list pages from a cold start, which isolates the function's memory. */
async function measureListPages(size: number) {
  let event: unknown;
  const stack = await startStack(EXAMPLE_WORKSPACE, (service, invocationEvent, run) => {
    if (service === "console") event = invocationEvent;
    return run();
  });
  const seedJobs = await createJobSeeder(stack);
  const { bundle, env } = stack.getFunctionConfig("console");
  const headers = await stack.getAuthHeaders("buyer-1");
  const usage = await runSequentially(2, async (round) => {
    await seedJobs(size * 10 ** round);
    const pages = await runSequentially(PAGES.length, async (index) => {
      await (await fetch(stack.runtime.url + PAGES[index], { headers })).text();
      const coldStart = await runColdStart([bundle], env, event);
      assert.equal(coldStart.result.statusCode, 200);
      return coldStart;
    });
    return {
      cpuMs: sumValues(pages.map(({ totalMs, loadMs }) => totalMs - loadMs)),
      megabytes: computeMedian(pages.map(({ megabytes }) => megabytes)),
    };
  });
  await stack.close();
  return usage;
}

export async function measurePart(): Promise<Figure[]> {
  const figures: Figure[] = [];
  const inputs: [string, number, (size: number) => Promise<ResourceUsage>][] = [
    ["Lines", 2000, (lines) => measureCheck(writeRequestFile(lines), {})],
    ["Catalogue", 10_000, (items) => measureCheck(writeRequestFile(2), { items })],
    ["List", 5000, (listed) => measureCheck(writeRequestFile(2), { blockedParties: listed })],
    ["People", 5000, (people) => measureCheck(writeRequestFile(2), { people })],
  ];
  for (const [label, size, measureUsage] of inputs)
    figures.push(
      ...buildGrowthFigures(
        label,
        size,
        [await measureUsage(size), await measureUsage(10 * size)],
        10,
      ),
    );
  // A page shows a fixed number of rows, so its work should not grow with the stored job count.
  return [...figures, ...buildGrowthFigures("Stored jobs", 500, await measureListPages(500), 1.5)];
}
