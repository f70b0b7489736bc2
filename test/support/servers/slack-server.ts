// A fake Slack on loopback: the Web API, including `ok: false` and 429, and signed button clicks.
import { createHmac } from "node:crypto";
import type { ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll } from "@jest/globals";
import { listenOnLoopback } from "../../../infra/local/loopback.ts";

const TEAM_ID = "T0OURS";
const botToken = "xoxb-for-tests";
const signingSecret = "signing-secret-for-tests";

export interface SlackMessage {
  channel: string;
  ts: string;
  text: string;
  blocks: any[];
}

/** Intercepts an API call. If it returns a falsy value, the normal response is sent. */
type SlackFault = (args: Record<string, string>, response: ServerResponse) => unknown;

export const sendSlackError = (response: ServerResponse, error: string) =>
  response.end(JSON.stringify({ ok: false, error }));

export const sendRateLimit = (response: ServerResponse, retryAfterSeconds: number) =>
  sendSlackError(response.writeHead(429, { "Retry-After": retryAfterSeconds }), "ratelimited");

export const getMessageText = ({ blocks }: SlackMessage): string =>
  blocks[0].elements[0].elements.map((element) => element.text).join("");

export const getButtons = ({ blocks }: SlackMessage): any[] =>
  blocks.find(({ type }) => type === "actions").elements;

/** Builds the form that Slack posts when `user` presses the button with `label`. */
export function buildClickForm(user: string, message: SlackMessage, label: string) {
  const { action_id, value, text } = getButtons(message).find(
    (button) => button.text.text === label,
  );
  const payload = {
    type: "block_actions",
    user: { id: user, team_id: TEAM_ID },
    team: { id: TEAM_ID },
    container: { type: "message", channel_id: message.channel, message_ts: message.ts },
    actions: [{ type: "button", action_id, value, text }],
  };
  return new URLSearchParams({ payload: JSON.stringify(payload) }).toString();
}

export function signSlackRequest(body: string, nowMs: number, secret = signingSecret) {
  const timestamp = String(Math.floor(nowMs / 1000));
  const hash = createHmac("sha256", secret).update(`v0:${timestamp}:${body}`).digest("hex");
  const headers = {
    "Content-Type": "application/x-www-form-urlencoded",
    "X-Slack-Request-Timestamp": timestamp,
    "X-Slack-Signature": `v0=${hash}`,
  };
  return { method: "POST", headers, body };
}

/** Builds a full member whose Slack id is the person's `id` in the example workspace. */
export const createSlackMember = (id: string, overrides = {}) => ({
  id,
  team_id: TEAM_ID,
  is_email_confirmed: true,
  profile: { email: `${id}@example.com` },
  ...overrides,
});

/** Starts a fake Slack for the enclosing file. Its `faults` are cleared after each test. */
export function useSlackServer(users: ReturnType<typeof createSlackMember>[]) {
  const messages: SlackMessage[] = [];
  const slack = {
    secret: { botToken, signingSecret, apiUrl: "" },
    faults: {} as Record<string, SlackFault | undefined>,
    /** Returns the current content of direct messages to `user` about request `id`, oldest first. */
    listMessages: (user: string, id: string) =>
      messages.filter(
        (message) => message.channel === `D-${user}` && JSON.stringify(message).includes(id),
      ),
  };

  const toUserResult = (user, error: string) => (user ? { user } : { error });
  const methods = {
    "auth.test": () => ({ team_id: TEAM_ID }),
    "users.info": ({ user }) =>
      toUserResult(
        users.find(({ id }) => id === user),
        "user_not_found",
      ),
    "users.lookupByEmail": ({ email }) =>
      toUserResult(
        users.find(({ profile }) => profile.email === email),
        "users_not_found",
      ),
    "chat.postMessage"({ channel, text, blocks }) {
      if (!users.some(({ id }) => id === channel)) return { error: "channel_not_found" };
      const messageRef = { channel: `D-${channel}`, ts: `1800000000.${messages.length}` };
      messages.push({ ...messageRef, text, blocks: JSON.parse(blocks) });
      return messageRef;
    },
    "chat.update"({ channel, ts, text, blocks }) {
      const index = messages.findIndex(
        (message) => message.channel === channel && message.ts === ts,
      );
      if (index < 0) return { error: "message_not_found" };
      messages[index] = { channel, ts, text, blocks: JSON.parse(blocks) };
      return { channel, ts };
    },
  };

  let closeServer: () => void;
  beforeAll(async () => {
    const server = await listenOnLoopback(0);
    slack.secret.apiUrl = `${server.url}/api/`;
    closeServer = () => server.close();
    server.setListener(async (request, response) => {
      const method = String(request.url).replace("/api/", "");
      const args = Object.fromEntries(new URLSearchParams(await text(request)));
      if (request.headers.authorization !== `Bearer ${botToken}`)
        return sendSlackError(response, "invalid_auth");
      if (await slack.faults[method]?.(args, response)) return;
      const result = methods[method]?.(args) ?? { error: "unknown_method" };
      response.end(JSON.stringify({ ok: !result.error, ...result }));
    });
  });
  afterEach(() => {
    slack.faults = {};
  });
  afterAll(() => closeServer());
  return slack;
}
