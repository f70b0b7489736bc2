// Usage: node test/soak/soak.ts --seed 1 --jobs 2000 --kills 10
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import * as z from "zod";
import { synthesizeAssembly } from "../../cli/local/assembly.ts";
import { CHECKS, computeHeapGrowth } from "./checks.ts";
import { runSoak } from "./run.ts";

const MAX_VIOLATIONS_SHOWN = 10;

const countSchema = z.coerce.number().int().min(0);
const Options = z.object({
  seed: countSchema.default(1),
  jobs: countSchema.min(1).default(2000),
  kills: countSchema.default(10),
});
const stringOption = { type: "string" } as const;
const options = Options.safeParse(
  parseArgs({ options: { seed: stringOption, jobs: stringOption, kills: stringOption } }).values,
);
if (!options.success) {
  console.error(z.prettifyError(options.error));
  process.exit(2);
}

const formatCounts = (names: string[]) =>
  [...Map.groupBy(names, String)]
    .map(([name, group]) => `${name} ${group.length}`)
    .toSorted()
    .join(", ");
const formatMegabytes = (bytes: number) => `${(bytes / 2 ** 20).toFixed(1)} MB`;

const directory = await mkdtemp(join(tmpdir(), "countersign-soak-"));
console.error(`Data directory: ${directory} (kept if the soak test fails)`);
const { jobs: jobCount, ...otherOptions } = options.data;
const settings = { ...otherOptions, jobCount, assembly: await synthesizeAssembly(), directory };
const startMs = performance.now();
let lastProgressMs = startMs;
const evidence = await runSoak({
  ...settings,
  onProgress(line) {
    if (performance.now() < lastProgressMs + 10_000) return;
    lastProgressMs = performance.now();
    console.error(line);
  },
});
const seconds = Math.round((performance.now() - startMs) / 1000);

const { jobs, orders, faultCounts, kills, memory } = evidence;
const sentInputs = jobs.flatMap((job) => job.sentInputs);
const formatInputCounts = (inputs) => formatCounts(inputs.map(({ input }) => input.type));
console.log(`Seed ${settings.seed}: ${jobs.length} jobs and ${kills} kills in ${seconds} s
Jobs: ${formatCounts(jobs.map(({ view }) => view.status))}
Orders: ${formatCounts(orders.map(({ status }) => status))}
Acknowledged: ${formatInputCounts(sentInputs.filter(({ status }) => status < 300))}
Refused: ${formatInputCounts(sentInputs.filter(({ status }) => status >= 300))}
Injected faults: ${Object.entries(faultCounts)
  .map((entry) => entry.join(" "))
  .toSorted()
  .join(", ")}`);

const { usage, heapSamples } = memory;
if (usage.length > 2) {
  const [first, middle, last] = [0, Math.floor(usage.length / 2), -1].map((index) =>
    usage.at(index)!,
  );
  const computeCpuMsPerJob = (from, to) =>
    Math.round((to.cpuMs - from.cpuMs) / (to.endedJobs - from.endedJobs));
  const { runtime, ...threads } = heapSamples;
  console.log(`From job ${first.endedJobs} to job ${last.endedJobs}, in one process:
  the runtime's heap of ${formatMegabytes(runtime[0].bytes)} grew by ${formatMegabytes(computeHeapGrowth(runtime))}
  no function's grew by more than ${formatMegabytes(Math.max(...Object.values(threads).map(computeHeapGrowth)))}
  resident memory went from ${formatMegabytes(first.rss)} to ${formatMegabytes(last.rss)}
  a job took ${computeCpuMsPerJob(first, middle)} ms of CPU in the first half, and ${computeCpuMsPerJob(middle, last)} ms in the second`);
}

for (const [name, check] of Object.entries(CHECKS)) {
  const violations = check(evidence);
  console.log(
    violations.length === 0 ? `ok      ${name}` : `FAILED  ${name} (${violations.length})`,
  );
  for (const violation of violations.slice(0, MAX_VIOLATIONS_SHOWN))
    console.log(`          ${violation}`);
  if (violations.length > 0) process.exitCode = 1;
}
if (process.exitCode) await writeFile(join(directory, "evidence.json"), JSON.stringify(evidence));
else await rm(directory, { recursive: true });
