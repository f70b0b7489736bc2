// Runs every applicable `doctor` check, and reports which checks could not be run.
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import {
  createCurrentContext,
  type CurrentContext,
} from "../../lib/purchasing/request/selectors.ts";
import { loadWorkspace, openWorkspace } from "../files.ts";
import { checkApprovals } from "./approvals.ts";
import type { Deployment } from "./deployment.ts";
import {
  CHECK_STATUSES,
  type CheckStatus,
  type Finding,
  reportFailure,
  reportNotRun,
} from "./finding.ts";
import { checkOwners } from "./owners.ts";
import { checkSanctions } from "./sanctions.ts";
import { checkWorkspace, compareWorkspaces } from "./workspace.ts";

export interface DoctorTarget {
  workspace?: string;
  stack?: string;
  region?: string;
}

export interface DoctorReport {
  /** True if no check failed. */
  ok: boolean;
  /** True if every check was run. */
  complete: boolean;
  checks: { name: string; status: CheckStatus; findings: Finding[] }[];
}

type StackCheck = (context: CurrentContext, deployment: Deployment) => Promise<Finding[]>;

const WORKSPACE_CHECKS: Record<
  string,
  (context: CurrentContext, isDeployed: boolean) => Finding[]
> = {
  workspace: checkWorkspace,
  owners: checkOwners,
  approvals: checkApprovals,
  sanctions: checkSanctions,
};

/** These are imported lazily, so that no AWS client is loaded unless a stack is named. */
const STACK_CHECK_LOADERS: Record<string, () => Promise<StackCheck>> = {
  "sign-in": async () => (await import("./sign-in.ts")).checkSignIn,
  concurrency: async () => (await import("./concurrency.ts")).checkConcurrency,
  mail: async () => (await import("./mail.ts")).checkMail,
  slack: async () => (await import("./slack.ts")).checkSlack,
  erp: async () => (await import("./erp.ts")).checkErp,
  models: async () => (await import("./models.ts")).checkModels,
  quota: async () => (await import("./quota.ts")).checkQuotas,
};

const NO_WORKSPACE = reportNotRun("Not run: it needs a workspace that can be read.");
const NO_STACK = reportNotRun("Not run: it needs a deployed stack. Add --stack NAME.");

/** A check that throws counts as failed, because its subject is unverified. */
const toFailedFindings = (error: Error): Finding[] => [
  reportFailure(
    `This could not be checked: ${error.message}`,
    "Mend that, or use AWS credentials with the rights that docs/deploying.md lists.",
  ),
];

/** Throws if `directory` can't be opened. Invalid files inside it are returned as findings. */
async function loadLocalWorkspace(directory: string): Promise<Workspace | Finding[]> {
  await openWorkspace(directory);
  return loadWorkspace(directory).catch((error: unknown) => {
    if (!(error instanceof InvalidInputError)) throw error;
    return error.message
      .split("\n")
      .map((problem) => reportFailure(problem, "Correct that in the file."));
  });
}

async function collectFindings({
  workspace,
  stack,
  region,
}: DoctorTarget): Promise<[string, Finding[]][]> {
  const localWorkspace = workspace ? await loadLocalWorkspace(workspace) : [];
  const deployment = stack
    ? await (await import("./deployment.ts")).openDeployment(stack, region)
    : undefined;
  const checkedWorkspace = deployment
    ? await deployment.loadWorkspace().catch(toFailedFindings)
    : localWorkspace;
  const checkNames = Object.keys({ ...WORKSPACE_CHECKS, ...STACK_CHECK_LOADERS });
  if (Array.isArray(checkedWorkspace))
    return checkNames.map((name) => [
      name,
      name === "workspace" ? checkedWorkspace : [NO_WORKSPACE],
    ]);

  const context = createCurrentContext(new Date().toISOString(), checkedWorkspace);
  const localFindings = Array.isArray(localWorkspace)
    ? localWorkspace
    : compareWorkspaces(localWorkspace, checkedWorkspace);
  async function runCheck(name: string): Promise<Finding[]> {
    const workspaceFindings = WORKSPACE_CHECKS[name]?.(context, deployment !== undefined);
    if (workspaceFindings)
      return name === "workspace" ? [...workspaceFindings, ...localFindings] : workspaceFindings;
    const stackCheck = deployment && (await STACK_CHECK_LOADERS[name]?.());
    return stackCheck ? stackCheck(context, deployment).catch(toFailedFindings) : [NO_STACK];
  }
  return Promise.all(checkNames.map(async (name) => [name, await runCheck(name)]));
}

/** Runs the checks on `target`. They are read-only, and send no message, order or prompt. */
export async function runDoctorChecks(target: DoctorTarget): Promise<DoctorReport> {
  const checks = (await collectFindings(target)).map(([name, findings]) => ({
    name,
    status:
      CHECK_STATUSES.find((candidate) => findings.some(({ status }) => status === candidate)) ??
      "pass",
    findings,
  }));
  const statuses = new Set(checks.flatMap(({ findings }) => findings.map(({ status }) => status)));
  return { ok: !statuses.has("fail"), complete: !statuses.has("not-run"), checks };
}
