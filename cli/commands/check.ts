import { Command } from "commander";
import { parseInput } from "../../contracts/invalid-input.ts";
import { EXIT_NEGATIVE_RESULT } from "../command-error.ts";
import { resolveRequesterId } from "../sender.ts";

interface CheckOptions {
  workspace: string;
  as?: string;
  costCentre?: string;
  today?: string;
  json?: boolean;
}

async function runCheck(path: string, options: CheckOptions): Promise<void> {
  const { MAX_CHECKED_LINES } = await import("../../contracts/purchasing/request.ts");
  const { IsoDate } = await import("../../contracts/values.ts");
  const { createCurrentContext, getJobStatus } =
    await import("../../lib/purchasing/request/selectors.ts");
  const { ANONYMOUS_REQUESTER } = await import("../../lib/purchasing/request/state.ts");
  const { buildJobReport } = await import("../../lib/purchasing/request/view.ts");
  const { formatReport } = await import("../../lib/purchasing/request/format.ts");
  const { readRequestFile } = await import("../../lib/parsing/files/request.ts");
  const { resolveWorkspaceForDate } = await import("../../lib/parsing/files/list-versions.ts");
  const { runJobOffline } = await import("../dry-run.ts");
  const { loadWorkspace, readInputFile } = await import("../files.ts");

  const workspace = await loadWorkspace(options.workspace);
  const requester =
    options.as === undefined
      ? ANONYMOUS_REQUESTER
      : resolveRequesterId(workspace, options.as, "--as");
  const context = createCurrentContext(new Date().toISOString(), workspace);
  const today = parseInput(IsoDate, options.today ?? context.today, "--today");
  const { locale } = workspace.settings.company;
  const parsedRequest = await readRequestFile(await readInputFile(path), {
    locale,
    maxLines: MAX_CHECKED_LINES,
    suppliers: workspace.suppliers,
  });
  const requestInput = {
    ...parsedRequest,
    costCentre: parsedRequest.costCentre ?? options.costCentre,
  };
  const submitted = {
    type: "submitted",
    by: requester,
    at: context.now,
    day: today,
    bundle: "folder",
    ask: requestInput,
  } as const;

  const job = await runJobOffline(submitted, {
    ...context,
    today,
    workspace: resolveWorkspaceForDate(today, workspace),
  });
  if (job.hold) throw new Error(job.hold.reason);
  const report = buildJobReport(job, { ...context, today });
  console.log(options.json ? JSON.stringify(report, null, 2) : formatReport(report, workspace));
  if (getJobStatus(job) !== "awaiting-approval") process.exitCode = EXIT_NEGATIVE_RESULT;
}

export const checkCommand = new Command("check")
  .description("draft and judge a request, with no server and nothing stored")
  .argument(
    "<file>",
    "the request: JSON, a CSV or Excel table, plain text, an e-mail or a PDF quote",
  )
  .requiredOption("--workspace <dir>", "the folder with countersign.yaml and the tables")
  .option("--as <person>", "the requester, by id or e-mail address in people.csv")
  .option("--cost-centre <id>", "for lines that name none (default: the requester's own)")
  .option("--today <date>", "the request's date, such as 2027-03-01 (default: today)")
  .option("--json", "print JSON: drafts, baseNet, verdict, challenge, approvers and questions")
  .addHelpText(
    "after",
    `
Budgets count what budgets.csv says is spent, and no running job. Official lists and
daily rates are those that "countersign lists update" saved in the folder.
Exit status: 0 if it would go to its approvers, 1 if it is blocked or has questions,
2 for a wrong call or unreadable input.

Example:
  countersign check examples/workspace/requests/new-starters.json \\
    --workspace examples/workspace --as requester`,
  )
  .action(runCheck);
