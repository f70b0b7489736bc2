import type { AppsManifestCreateArguments } from "@slack/web-api";
import { SLACK_CLICKS_PATH } from "../../../contracts/governance/messages.ts";

/** Builds the input for Slack's "Create an app from a manifest", for the stack at `publicUrl`. */
export const buildSlackManifest = (publicUrl: string): AppsManifestCreateArguments["manifest"] => ({
  display_information: { name: "countersign", description: "Purchase requests to sign" },
  features: {
    bot_user: { display_name: "countersign" },
    app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: true },
  },
  oauth_config: { scopes: { bot: ["chat:write", "users:read", "users:read.email"] } },
  settings: {
    interactivity: { is_enabled: true, request_url: new URL(SLACK_CLICKS_PATH, publicUrl).href },
  },
});
