import { parseSystemClients } from "../../contracts/api/sign-in.ts";
import { getPeopleById } from "../../lib/purchasing/approval/approval-chain.ts";
import type { CurrentContext } from "../../lib/purchasing/request/selectors.ts";
import { readAccountSync } from "../../lib/stores/account-sync.ts";
import { HOUR_MS } from "../../lib/values/time.ts";
import type { Deployment } from "./deployment.ts";
import {
  type Finding,
  reportFailure,
  reportPass,
  reportWarning,
  withDefaultPass,
} from "./finding.ts";

/** The accounts function synchronizes users every hour. */
const MAX_SYNC_AGE_MS = 2 * HOUR_MS;

async function checkAccountSync({ now }: CurrentContext): Promise<Finding[]> {
  const lastSync = await readAccountSync();
  if (!lastSync || lastSync.at < Date.parse(now) - MAX_SYNC_AGE_MS)
    return [
      reportFailure(
        "Cognito's users are not following people.csv.",
        "Just after a deployment, wait a minute. If this stays, read the log of the accounts function.",
      ),
    ];
  const findings = lastSync.faults.map((problem) =>
    reportFailure(
      problem,
      "It is tried again every five minutes. If this stays, look at the user pool.",
    ),
  );
  if (lastSync.uninvited > 0)
    findings.push(
      reportWarning(
        `People still to be invited, who can't sign in yet: ${lastSync.uninvited}.`,
        "Wait for the next day's mail, or set signInMail in cdk.json to lift Cognito's limit.",
      ),
    );
  return withDefaultPass(findings, "Everyone in people.csv can sign in, and nobody else.");
}

export async function checkSignIn(
  context: CurrentContext,
  { functions }: Deployment,
): Promise<Finding[]> {
  const systemFindings = parseSystemClients(functions.get("api")?.settings.SYSTEMS)
    .filter(({ actsAs }) => !getPeopleById(context.workspace).has(actsAs))
    .map(({ name, actsAs }) =>
      reportFailure(
        `The system ${name} acts as ${actsAs}, who is not in people.csv.`,
        "Add that row, or correct actsAs in cdk.json and deploy.",
      ),
    );
  const accountFindings = functions.has("accounts")
    ? await checkAccountSync(context)
    : [reportPass("People sign in at the company's own provider.")];
  return [...accountFindings, ...systemFindings];
}
