// Discovers a deployment by its Lambda functions, so that it can be part of a larger stack.
import { CloudFormationClient, paginateListStackResources } from "@aws-sdk/client-cloudformation";
import { GetFunctionCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { METRICS_NAMESPACE } from "../../contracts/governance/monitoring.ts";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import { getServerVariableName } from "../../contracts/storage/stores.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { createClientConfig } from "../../lib/aws/client-config.ts";

/** The timeout for a call to any one service. */
export const TIMEOUT_MS = 20_000;

export const CLIENT_SETTINGS = createClientConfig({ timeoutMs: TIMEOUT_MS });

interface DeployedFunction {
  /** The Lambda function's name. */
  id: string;
  settings: Record<string, string>;
  reservedConcurrency?: number;
}

export interface Deployment {
  region: string;
  /** The prefix of the deployment's secret names. */
  secretsPrefix: string;
  /** Keyed by service name, such as `api`, `intake` or `erp`. */
  functions: Map<string, DeployedFunction>;
  /** Loads the current workspace, with the newest version of each list. */
  loadWorkspace(): Promise<Workspace>;
}

async function listStackFunctions(StackName: string): Promise<DeployedFunction[]> {
  const client = new CloudFormationClient(CLIENT_SETTINGS);
  const lambda = new LambdaClient(CLIENT_SETTINGS);
  const pages = await Array.fromAsync(paginateListStackResources({ client }, { StackName }));
  const lookups = pages
    .flatMap(({ StackResourceSummaries = [] }) => StackResourceSummaries)
    .flatMap(
      (resource) =>
        (resource.ResourceType === "AWS::Lambda::Function" && resource.PhysicalResourceId) || [],
    )
    .map(async (id) => {
      const response = await lambda.send(new GetFunctionCommand({ FunctionName: id }));
      const settings = response.Configuration?.Environment?.Variables ?? {};
      return {
        id,
        settings,
        reservedConcurrency: response.Concurrency?.ReservedConcurrentExecutions,
      };
    });
  return (await Promise.all(lookups)).filter(
    ({ settings }) => settings.POWERTOOLS_METRICS_NAMESPACE === METRICS_NAMESPACE,
  );
}

async function loadCurrentWorkspace(): Promise<Workspace> {
  const { getCurrentSnapshotId, readSnapshot } = await import("../../lib/stores/workspace.ts");
  const { getNewestListVersion } = await import("../../lib/stores/lists.ts");
  const workspace = await readSnapshot(await getCurrentSnapshotId());
  return { ...workspace, lists: await Promise.all(workspace.lists.map(getNewestListVersion)) };
}

/** Matches the environment variables that locate the stack's stores and secrets. */
const RESOURCE_VARIABLE_PATTERN = /_TABLE$|^OBJECTS_BUCKET$|^SECRETS_PREFIX$/;

/**
 * Finds the stack `stackName`, and sets `process.env` so that this process uses its
 * stores, secrets and ERP tool.
 */
export async function openDeployment(stackName: string, region?: string): Promise<Deployment> {
  if (region) process.env.AWS_REGION = region;
  const stackFunctions = await listStackFunctions(stackName).catch(
    (error: Error & { code?: string }) => {
      throw new InvalidInputError(
        `The stack ${stackName} can't be read: ${error.message || error.code}. Check its name, --region and your AWS credentials.`,
      );
    },
  );
  const functions = new Map(
    stackFunctions.map((deployedFunction) => [
      deployedFunction.settings.POWERTOOLS_SERVICE_NAME ?? "",
      deployedFunction,
    ]),
  );
  const erp = functions.get("erp");
  if (!erp)
    throw new InvalidInputError(
      `The stack ${stackName} does not hold countersign. Name the one that does.`,
    );
  if (functions.size < stackFunctions.length)
    throw new InvalidInputError(
      `The stack ${stackName} holds countersign twice. Give each a stack of its own.`,
    );

  const resourceVariables = stackFunctions
    .flatMap(({ settings }) => Object.entries(settings))
    .filter(([key]) => RESOURCE_VARIABLE_PATTERN.test(key));
  Object.assign(process.env, Object.fromEntries(resourceVariables), {
    [getServerVariableName("erp")]: erp.id,
  });
  return {
    secretsPrefix: erp.settings.SECRETS_PREFIX ?? "",
    region: await new LambdaClient(CLIENT_SETTINGS).config.region(),
    functions,
    loadWorkspace: loadCurrentWorkspace,
  };
}
