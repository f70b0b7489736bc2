import { createSlackClient, getSlackErrorCode } from "../../lib/notifications/slack/client.ts";
import { buildSlackManifest } from "../../lib/notifications/slack/manifest.ts";
import { readSlackSettings } from "../../lib/notifications/slack/settings.ts";
import type { CurrentContext } from "../../lib/purchasing/request/selectors.ts";
import type { Deployment } from "./deployment.ts";
import { type Finding, reportFailure, reportPass } from "./finding.ts";

export async function checkSlack(
  _: CurrentContext,
  { secretsPrefix, functions }: Deployment,
): Promise<Finding[]> {
  const secretName = `${secretsPrefix}slack`;
  const settings = await readSlackSettings();
  if (!settings)
    return [reportPass(`Slack is off: there is no signingSecret in the secret ${secretName}.`)];

  const manifest = buildSlackManifest(functions.get("api")?.settings.PUBLIC_URL ?? "");
  try {
    const { team, response_metadata } = await createSlackClient(settings).auth.test();
    const missingScopes = (manifest.oauth_config?.scopes?.bot ?? []).filter(
      (scope) => !response_metadata?.scopes?.includes(scope),
    );
    if (missingScopes.length === 0)
      return [reportPass(`The bot is installed in ${team}, with its scopes.`)];
    return [
      reportFailure(
        `The bot lacks the scopes ${missingScopes.join(", ")}.`,
        "Add them under the Slack app's OAuth & Permissions, and reinstall it.",
      ),
    ];
  } catch (error) {
    return [
      reportFailure(
        `Slack did not accept the bot's token: ${getSlackErrorCode(error) ?? (error as Error).message}.`,
        `Put the app's Bot User OAuth Token in the secret ${secretName}, as botToken.`,
      ),
    ];
  }
}
