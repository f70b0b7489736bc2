import {
  GetAccountCommand,
  GetEmailIdentityCommand,
  NotFoundException,
  SESv2Client,
} from "@aws-sdk/client-sesv2";
import type { CurrentContext } from "../../lib/purchasing/request/selectors.ts";
import { CLIENT_SETTINGS, type Deployment } from "./deployment.ts";
import { type Finding, reportFailure, withDefaultPass } from "./finding.ts";

/** SES allows one such call per second, so the SDK needs extra attempts to back off. */
const ses = new SESv2Client({ ...CLIENT_SETTINGS, maxAttempts: 8 });

/** Whether SES has verified `address` itself, its domain or a parent domain. */
async function isSenderVerified(address: string): Promise<boolean> {
  const labels = address.slice(address.indexOf("@") + 1).split(".");
  const domains = labels.slice(0, -1).map((_, index) => labels.slice(index).join("."));
  for (const EmailIdentity of [address, ...domains]) {
    const identity = await ses
      .send(new GetEmailIdentityCommand({ EmailIdentity }))
      .catch((error: unknown) => {
        if (!(error instanceof NotFoundException)) throw error;
      });
    if (identity?.VerifiedForSendingStatus) return true;
  }
  return false;
}

export async function checkMail(
  { workspace }: CurrentContext,
  { region }: Deployment,
): Promise<Finding[]> {
  const { email } = workspace.settings.company;
  const { ProductionAccessEnabled, SendingEnabled } = await ses.send(new GetAccountCommand());
  const findings: Finding[] = [];
  if (!email)
    findings.push(
      reportFailure(
        "Mail has no sender of your choosing.",
        "Set company.email in countersign.yaml.",
      ),
    );
  else if (!(await isSenderVerified(email)))
    findings.push(
      reportFailure(
        `SES in ${region} has not verified the sender ${email}.`,
        `Run aws sesv2 create-email-identity --region ${region} --email-identity ${email} and follow the link that it mails.`,
      ),
    );
  if (!ProductionAccessEnabled)
    findings.push(
      reportFailure(
        `SES in ${region} is in its sandbox, so mail reaches only verified addresses.`,
        "Request production access on the account dashboard of the SES console.",
      ),
    );
  if (!SendingEnabled)
    findings.push(
      reportFailure(
        `SES in ${region} has paused this account's sending.`,
        "The account dashboard of the SES console says why, and how to resume.",
      ),
    );
  return withDefaultPass(findings, `SES sends from ${email}, and is out of its sandbox.`);
}
