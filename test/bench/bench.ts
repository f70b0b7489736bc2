// `npm run bench`: measures each figure in docs/performance.md and checks it against its target.
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism, cpus, loadavg } from "node:os";
import { join, resolve } from "node:path";
import { Argument, Option, program } from "commander";
import { type Figure, formatTable, isTargetMet } from "./figures.ts";

/** Each name is a module in parts/. */
const PARTS = "cold-start cost tokens speed files growth commands routes".split(" ");

program
  .name("npm run bench --")
  .description("measure speed and cost on this machine; the exit status is 1 if a target is missed")
  .addArgument(new Argument("[parts...]", "which to run (default: all)").choices(PARTS))
  .addOption(
    new Option("--ofac <file>", "SDN.CSV, beside its ALT.CSV (default: a generated list)").env(
      "BENCH_OFAC",
    ),
  )
  .option("--json", "print JSON")
  .parse();

const { json, ofac } = program.opts();
const machine = {
  processor: cpus()[0].model,
  cores: availableParallelism(),
  node: process.version,
  load: Number(loadavg()[0].toFixed(1)),
};
if (!json) {
  const { cores, processor, node, load } = machine;
  console.log(`${cores} cores of ${processor}, Node ${node}, load average ${load}`);
}

async function runPart(part: string) {
  console.error(`\nMeasuring ${part}…`);
  const ofacArgs = ofac ? [resolve(process.env.INIT_CWD ?? "", ofac)] : [];
  const child = fork(join(import.meta.dirname, "run-part.ts"), [part, ...ofacArgs]);
  let partFigures: Figure[] = [
    { measure: part, unit: "", atMost: 0, note: "it failed, as shown above" },
  ];
  child.on("message", (message: Figure[]) => (partFigures = message));
  await once(child, "close");
  return partFigures;
}

const figures: (Figure & { part: string; met?: boolean })[] = [];
for (const part of program.args.length > 0 ? program.args : PARTS) {
  const partFigures = await runPart(part);
  figures.push(...partFigures.map((figure) => ({ part, ...figure, met: isTargetMet(figure) })));
  if (!json) console.log(formatTable(partFigures));
}

const missedCount = figures.filter(({ met }) => met === false).length;
const metCount = figures.filter((figure) => figure.met).length;
const summary = `\n${metCount} targets met and ${missedCount} missed, in ${Math.round(process.uptime())} s.`;
console.log(json ? JSON.stringify({ machine, figures }, null, 2) : summary);
process.exitCode = missedCount > 0 ? 1 : 0;
