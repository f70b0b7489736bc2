// Creates Slack's Web API client, and decides which Slack users count as employees.
import { type UsersInfoResponse, WebAPIPlatformError, WebClient } from "@slack/web-api";
import type { SlackSettings } from "./settings.ts";

/** A function makes at most three sequential calls, and needs time left to record a failure. */
const TIMEOUT_MS = 4000;

/** Creates a client with retries disabled, because only the queue retries. */
export const createSlackClient = ({ botToken, apiUrl }: SlackSettings): WebClient =>
  new WebClient(botToken, {
    slackApiUrl: apiUrl,
    timeout: TIMEOUT_MS,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
  });

/** Returns the `error` field of a Slack response with `ok: false`. */
export const getSlackErrorCode = (error: unknown): string | undefined =>
  error instanceof WebAPIPlatformError ? error.data.error : undefined;

export interface SlackMember {
  id: string;
  email: string;
}

const USER_NOT_FOUND_ERRORS = ["users_not_found", "user_not_found", "user_not_visible"];

/**
 * Returns the user only if they are a full, active member of the bot's own workspace with a
 * confirmed address. Addresses in another workspace are verified by that workspace, and guest
 * accounts are not trusted.
 */
async function resolveMember(
  slack: WebClient,
  lookup: Promise<UsersInfoResponse>,
): Promise<SlackMember | undefined> {
  const optionalLookup = lookup.catch((error: unknown) => {
    if (!USER_NOT_FOUND_ERRORS.includes(getSlackErrorCode(error) ?? "")) throw error;
  });
  const [response, { team_id: botTeamId }] = await Promise.all([optionalLookup, slack.auth.test()]);
  const { id, profile, ...user } = response?.user ?? {};
  const teams = [user.team_id, ...(user.enterprise_user?.teams ?? [])];
  const isInBotTeam = botTeamId !== undefined && teams.includes(botTeamId) && !user.is_stranger;
  const isFullMember = !(
    user.deleted ||
    user.is_bot ||
    user.is_restricted ||
    user.is_ultra_restricted
  );
  const email = user.is_email_confirmed ? profile?.email : undefined;
  return isInBotTeam && isFullMember && id && email ? { id, email } : undefined;
}

export const findMemberByEmail = (
  slack: WebClient,
  email: string,
): Promise<SlackMember | undefined> => resolveMember(slack, slack.users.lookupByEmail({ email }));

export const findMemberById = (slack: WebClient, user: string): Promise<SlackMember | undefined> =>
  resolveMember(slack, slack.users.info({ user }));
