// Times the `check` and `screen` commands, each as a separate process.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import {
  createWorkspace,
  EXAMPLE_WORKSPACE,
  writeNamesFile,
  writeRequestFile,
  writeSanctionsListFile,
} from "../company.ts";
import { type Figure, formatNumber } from "../figures.ts";
import { computeMedian, measureDurationMs, runCli, runSequentially } from "../timing.ts";

/** Roughly the number of names on OFAC's list, including aliases. */
const SANCTIONS_LIST_SIZE = 21_000;

/** Returns the median time. `verifyOutput` checks from the JSON output that the work was done. */
async function measureCommand(
  runCount: number,
  args: string[],
  verifyOutput: (output: any) => void,
) {
  const results = await runSequentially(runCount, () => runCli([...args, "--json"]));
  verifyOutput(JSON.parse(results[0].stdout));
  const [ms, cpuMs] = ["ms", "cpuMs"].map((field) =>
    computeMedian(results.map((result) => result[field])),
  );
  return { value: ms / 1000, unit: "s", note: `${formatNumber(cpuMs / 1000)} s of CPU` };
}

const measureCheck = (
  runCount: number,
  file: string,
  workspace: string,
  expectedLineCount: number,
) =>
  measureCommand(
    runCount,
    ["check", file, "--workspace", workspace, "--as", "requester"],
    ({ drafts }) => assert.equal(drafts.flatMap((draft) => draft.lines).length, expectedLineCount),
  );

export async function measurePart({ ofac }: { ofac?: string }): Promise<Figure[]> {
  const screenArgs = [
    "screen",
    writeNamesFile(10_000),
    "--list",
    ofac ?? writeSanctionsListFile(SANCTIONS_LIST_SIZE),
  ];
  const listLabel = ofac
    ? "OFAC's list"
    : `a generated list of ${formatNumber(SANCTIONS_LIST_SIZE)}`;
  const emptyProcessTimes = await runSequentially(7, () =>
    measureDurationMs(() => promisify(execFile)(process.execPath, ["-e", "0"])),
  );
  return [
    {
      measure: "An empty Node process",
      value: computeMedian(emptyProcessTimes) / 1000,
      unit: "s",
      note: "how fast this machine is just now",
    },
    {
      measure: "check: the example",
      ...(await measureCheck(
        7,
        join(EXAMPLE_WORKSPACE, "requests/new-starters.json"),
        EXAMPLE_WORKSPACE,
        2,
      )),
      atMost: 0.5,
    },
    {
      measure: "check: 20,000 lines",
      ...(await measureCheck(
        3,
        writeRequestFile(20_000),
        createWorkspace({ items: 1000 }),
        20_000,
      )),
      atMost: 3,
    },
    {
      measure: `screen: 10,000 names, ${listLabel}`,
      ...(await measureCommand(1, screenArgs, ({ length }) => assert.equal(length, 10_000))),
      atMost: 10,
    },
  ];
}
