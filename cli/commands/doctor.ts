import { Command } from "commander";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import { EXIT_NEGATIVE_RESULT } from "../command-error.ts";
import type { CheckStatus } from "../doctor/finding.ts";
import type { DoctorReport, DoctorTarget } from "../doctor/run-checks.ts";
import { formatTable, printResult } from "../output.ts";

const STATUS_LABELS: Record<CheckStatus, string> = {
  pass: "ok",
  warn: "warn",
  fail: "FAIL",
  "not-run": "-",
};

function formatReport({ checks }: DoctorReport): string {
  const rows = checks.flatMap(({ name, findings }) =>
    findings.flatMap(({ status, message, mend }) => [
      [STATUS_LABELS[status], name, message],
      ...(mend ? [["", "", `→ ${mend}`]] : []),
    ]),
  );
  const formatCheckNames = (requestedStatus: CheckStatus): string =>
    checks
      .filter(({ status }) => status === requestedStatus)
      .map(({ name }) => name)
      .join(", ");
  const [failedNames, skippedNames] = [formatCheckNames("fail"), formatCheckNames("not-run")];
  const passVerdict = skippedNames ? "Nothing failed." : "Ready.";
  const verdict = failedNames ? `Not ready. Failed: ${failedNames}.` : passVerdict;
  return `${formatTable(rows)}\n\n${verdict}${skippedNames && ` Not run: ${skippedNames}.`}`;
}

export const doctorCommand = new Command("doctor")
  .description("check that a workspace, or a deployed stack, is ready to go live")
  .option("--workspace <dir>", "a workspace folder; given alone, nothing leaves this machine")
  .option("--stack <name>", "a CloudFormation stack, which is read with your AWS credentials")
  .option("--region <name>", "the stack's, if not that of your AWS settings")
  .option("--json", "print JSON")
  .action(async (options: DoctorTarget & { json?: boolean }) => {
    if (!options.workspace && !options.stack)
      throw new InvalidInputError("Give --workspace DIR, or --stack NAME for a deployed stack.");
    const { runDoctorChecks } = await import("../doctor/run-checks.ts");
    const report = await runDoctorChecks(options);
    printResult(options, report, formatReport(report));
    if (!report.ok) process.exitCode = EXIT_NEGATIVE_RESULT;
  });
