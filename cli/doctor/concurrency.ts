import { GetAccountSettingsCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { agentRegistry, toolServers } from "../../contracts/agents/agent-registry.ts";
import type { CurrentContext } from "../../lib/purchasing/request/selectors.ts";
import { CLIENT_SETTINGS, type Deployment } from "./deployment.ts";
import {
  type Finding,
  reportFailure,
  reportWarning,
  summarizeNames,
  withDefaultPass,
} from "./finding.ts";

/** The concurrency that Lambda never lets an account reserve. The API, console and queues use it. */
const MIN_UNRESERVED_CONCURRENCY = 100;

export async function checkConcurrency(
  _: CurrentContext,
  { functions, region }: Deployment,
): Promise<Finding[]> {
  const lambda = new LambdaClient(CLIENT_SETTINGS);
  const { AccountLimit = {} } = await lambda.send(new GetAccountSettingsCommand());
  const {
    ConcurrentExecutions: accountLimit = 0,
    UnreservedConcurrentExecutions: unreservedLimit = 0,
  } = AccountLimit;
  const unreservedFunctions = Object.entries({ ...agentRegistry.agents, ...toolServers }).filter(
    ([name]) => functions.get(name)?.reservedConcurrency === undefined,
  );
  const requiredConcurrency = unreservedFunctions.reduce(
    (sum, [, { concurrency }]) => sum + concurrency,
    MIN_UNRESERVED_CONCURRENCY,
  );
  const stoppedFunctions = [...functions].filter(
    ([, { reservedConcurrency }]) => reservedConcurrency === 0,
  );

  const findings: Finding[] = [];
  if (unreservedLimit < requiredConcurrency)
    findings.push(
      reportFailure(
        `Lambda has ${unreservedLimit} unreserved executions of ${accountLimit}, and at its peak the stack needs ${requiredConcurrency}.`,
        `Run aws service-quotas request-service-quota-increase --region ${region} --service-code lambda --quota-code L-B99A9384 --desired-value ${Math.max(accountLimit + requiredConcurrency - unreservedLimit, 1000)}`,
      ),
    );
  if (unreservedFunctions.length > 0)
    findings.push(
      reportWarning(
        "The agents reserve no concurrency, so a flood in one can starve the others.",
        "Once the account has room, deploy without reserveConcurrency=false.",
      ),
    );
  if (stoppedFunctions.length > 0)
    findings.push(
      reportFailure(
        `A reserved concurrency of 0 stops ${summarizeNames(stoppedFunctions.map(([name]) => name))} from running.`,
        `Edit the concurrency of ${summarizeNames(stoppedFunctions.map(([, { id }]) => id))} in Lambda.`,
      ),
    );
  return withDefaultPass(
    findings,
    `Every agent has its reservation, and ${unreservedLimit} of ${accountLimit} are left.`,
  );
}
