import { Command, InvalidArgumentError } from "commander";
import { EXIT_NEGATIVE_RESULT } from "../command-error.ts";
import type { VerifyOptions } from "../verify/verification.ts";

/** This many samples take several hours with a slow model. */
const MAX_SAMPLES = 2000;

function parseSampleCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > MAX_SAMPLES)
    throw new InvalidArgumentError(`It must be from 1 to ${MAX_SAMPLES}.`);
  return Number(text);
}

async function runVerify(options: VerifyOptions & { json?: boolean }): Promise<void> {
  const { runVerification } = await import("../verify/verification.ts");
  const { formatVerificationReport } = await import("../verify/format-report.ts");
  const report = await runVerification(options);
  console.log(options.json ? JSON.stringify(report, null, 2) : formatVerificationReport(report));
  if (!report.passed) process.exitCode = EXIT_NEGATIVE_RESULT;
}

export const verifyCommand = new Command("verify")
  .description("measure the agents on your own workspace, past requests and model")
  .requiredOption("--workspace <dir>", "the folder with countersign.yaml, the tables and requests/")
  .option("--as <person>", "who sends the past requests (default: the first in people.csv)")
  .option("--secrets <file>", "the models' keys, as in the secrets.json of start")
  .option(
    "--samples <number>",
    "for each rate (default: as many as its bound needs)",
    parseSampleCount,
  )
  .option("--seed <text>", "another one gives other cases", "1")
  .option("--against <dir>", "run another workspace too, and compare")
  .option("--single-agent", "compare the team with one agent that has its read tools")
  .option("--json", "print the report as JSON")
  .addHelpText(
    "after",
    `
It runs on a stack of its own, on this machine, and reaches nothing outside but the models.
Exit status: 0 if every suite passes, 1 if one fails or has too few cases, 2 for a wrong
call or unreadable input.

Example:
  countersign verify --workspace examples/workspace`,
  )
  .action(runVerify);
