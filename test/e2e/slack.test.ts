import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { buildSlackManifest } from "../../lib/notifications/slack/manifest.ts";
import { getDeliveries, MARKUP, REQUEST_WITH_MARKUP, waitForRetry } from "../support/channels.ts";
import { CHAIR_REQUEST, NEW_STARTERS_REQUEST, waitUntil } from "../support/client.ts";
import {
  buildClickForm,
  createSlackMember,
  getButtons,
  getMessageText,
  sendRateLimit,
  sendSlackError,
  signSlackRequest,
  type SlackMessage,
  useSlackServer,
} from "../support/servers/slack-server.ts";
import { MINUTE_MS, useStack } from "../support/stack.ts";
import { ROOT } from "../support/workspace.ts";

/** Slack users who have a buyer's email address but are not full members. */
const IMPOSTORS = Object.entries({
  guest: { is_restricted: true },
  "single-channel-guest": { is_ultra_restricted: true },
  "other-workspace": { team_id: "T0THEIRS" },
  unconfirmed: { is_email_confirmed: false },
  deactivated: { deleted: true },
}).map(([id, overrides]) => createSlackMember("buyer-1", { id, ...overrides }));

// Finance is not in Slack at all.
const slack = useSlackServer([
  ...["requester", "buyer-1", "buyer-2", "not-in-people"].map((id) => createSlackMember(id)),
  createSlackMember("manager", {
    team_id: "T0SISTER",
    enterprise_user: { teams: ["T0SISTER", "T0OURS"] },
  }),
  createSlackMember("owner", { is_restricted: true }),
  ...IMPOSTORS,
]);
const stack = useStack({}, () => ({ slack: slack.secret }));

const getCurrentTime = () => stack.runtime.clock.now();
const postInteraction = async (request: RequestInit) =>
  (await fetch(String(buildSlackManifest(stack.url).settings?.interactivity?.request_url), request))
    .status;
const clickButton = (user: string, message: SlackMessage, label = "Approve") =>
  postInteraction(signSlackRequest(buildClickForm(user, message, label), getCurrentTime()));
const getButtonLabels = (message: SlackMessage) => getButtons(message).map(({ text }) => text.text);

/** Waits for the first message to `user` about request `id` that contains `expectedText`. */
const waitForMessage = (user: string, id: string, expectedText = "Please approve") =>
  waitUntil(() => {
    const messages = slack.listMessages(user, id);
    expect(messages.map(getMessageText)).toContainEqual(expect.stringContaining(expectedText));
    return messages.find((message) =>
      getMessageText(message).includes(expectedText),
    ) as SlackMessage;
  });

/** Submits `request`, and returns its id and each buyer's approval message. */
async function submitForApproval(request: object = CHAIR_REQUEST) {
  const id = await stack.submitRequest(request);
  return {
    id,
    buyer1Message: await waitForMessage("buyer-1", id),
    buyer2Message: await waitForMessage("buyer-2", id),
  };
}

async function expectClosed(users: string[], id: string, expectedText: string) {
  for (const user of users)
    expect(getButtonLabels(await waitForMessage(user, id, expectedText))).toEqual(["Open"]);
}
const BUYERS = ["buyer-1", "buyer-2"];

test("two clicks order a request, and every message then says who signed", async () => {
  const { id, buyer1Message } = await submitForApproval(NEW_STARTERS_REQUEST);
  for (const expectedText of [
    "Alder Office Supplies Ltd",
    "at 189.00 = 378.00",
    "EUR 1,771.40",
    "Verdict: pass",
    "The contrarian has no objection.",
  ])
    expect(getMessageText(buyer1Message)).toContain(expectedText);
  expect(getButtonLabels(buyer1Message)).toEqual(["Approve", "Reject", "Open"]);
  expect(getButtons(buyer1Message)[2].url).toBe(`${stack.url}/requests/${id}`);

  const { seal } = await stack.getRequest(id);
  expect(await clickButton("buyer-1", buyer1Message)).toBe(200);
  await expectClosed(BUYERS, id, "Approved by First Buyer.");
  await clickButton("manager", await waitForMessage("manager", id));
  await stack.waitForStatus(id, "ordered");
  await expectClosed(
    ["manager"],
    id,
    "Two new starters, EUR 1,771.40\nApproved by Example Manager.",
  );
  expect(await stack.listEvents(id, "approved")).toMatchObject([
    { by: "buyer-1", steps: [1], seal },
    { by: "manager", steps: [2], seal },
  ]);
});

test("Reject ends the request, and the requester is notified", async () => {
  const { id, buyer2Message } = await submitForApproval();
  await clickButton("buyer-2", buyer2Message, "Reject");
  await stack.waitForStatus(id, "rejected");
  await expectClosed(BUYERS, id, "Rejected by Second Buyer.");
  await waitForMessage("requester", id, "Second Buyer rejected it");
});

test.each([
  [
    "Approved by First Buyer: Fine",
    "buyer-1",
    "decisions",
    { revision: 1, decision: "approve", comment: "Fine" },
  ],
  ["Sent back by Second Buyer.", "buyer-2", "decisions", { revision: 1, decision: "send-back" }],
  [
    "Edited by Example Requester.",
    "requester",
    "decisions",
    { revision: 1, decision: "edit", lines: [{ sku: "CHR-100", quantity: 3 }] },
  ],
  ["Cancelled by Example Requester.", "requester", "cancel", {}],
])(
  "%s shows in Slack, and a late click gets an explanation",
  async (expectedText, person, route, body) => {
    const { id, buyer2Message } = await submitForApproval();
    await stack.sendCommand(person, id, route, body);
    await expectClosed(BUYERS, id, expectedText);
    await clickButton("buyer-2", buyer2Message);
    await waitForMessage("buyer-2", id, "Your click did not count");
    expect(await stack.listEvents(id, "approved")).not.toContainEqual(
      expect.objectContaining({ by: "buyer-2" }),
    );
  },
);

test("a message that arrives after the decision loses its buttons too", async () => {
  const [postStarted, postReleased] = [
    Promise.withResolvers<void>(),
    Promise.withResolvers<void>(),
  ];
  slack.faults["chat.postMessage"] = () => (postStarted.resolve(), postReleased.promise);
  const id = await stack.submitRequest();
  await postStarted.promise;
  await stack.submitDecision("buyer-1", id);
  await stack.waitForStatus(id, "ordered");
  postReleased.resolve();
  await expectClosed(BUYERS, id, "Approved by First Buyer.");
});

describe("a click decides nothing", () => {
  test("if it is forged, altered, stale or only opens the page", async () => {
    const { id, buyer1Message, buyer2Message } = await submitForApproval();
    const form = buildClickForm("buyer-1", buyer1Message, "Approve");
    const forgeries = [
      { method: "POST", body: form },
      signSlackRequest(form, getCurrentTime(), "another secret"),
      {
        ...signSlackRequest(
          buildClickForm("requester", buyer1Message, "Approve"),
          getCurrentTime(),
        ),
        body: form,
      },
      signSlackRequest(form, getCurrentTime() - 6 * MINUTE_MS),
      signSlackRequest(form, getCurrentTime() + 6 * MINUTE_MS),
      signSlackRequest(form, Number.NaN),
    ];
    for (const forgery of forgeries) expect(await postInteraction(forgery)).toBe(401);
    expect(await clickButton("buyer-1", buyer1Message, "Open")).toBe(200);
    expect(await postInteraction(signSlackRequest("payload=%7B", getCurrentTime()))).toBe(200);

    await clickButton("buyer-2", buyer2Message, "Reject");
    await stack.waitForStatus(id, "rejected");
    expect(await stack.listEvents(id, "approved")).toEqual([]);
  });

  test("if it is the wrong person's, or only has the right person's address", async () => {
    const { id, buyer1Message } = await submitForApproval(NEW_STARTERS_REQUEST);
    const reasons = {
      requester: "Nobody decides on their own request",
      manager: "Step 1 is not yours to decide",
      "not-in-people": "is not in people.csv",
      ...Object.fromEntries(IMPOSTORS.map((user) => [user.id, "Only a full member"])),
    };
    await clickButton("unknown-to-slack", buyer1Message);
    for (const [user, reason] of Object.entries(reasons)) {
      await clickButton(user, buyer1Message);
      await waitForMessage(user, id, reason);
    }
    expect(await stack.getRequest(id)).toMatchObject({ waitingOn: BUYERS });
  });

  test("if it is replayed, even when the next step is that person's too", async () => {
    await stack.publishWorkspace({
      "countersign.yaml": (text) => text.replace(/role: finance\s+above: 10000/, "role: buyer"),
      "people.csv": (text) => text.replace("buyer-2@example.com,buyer", "buyer-2@example.com,"),
    });
    const id = await stack.submitRequest(NEW_STARTERS_REQUEST);
    const request = signSlackRequest(
      buildClickForm("buyer-1", await waitForMessage("buyer-1", id), "Approve"),
      getCurrentTime(),
    );
    await postInteraction(request);
    await clickButton("manager", await waitForMessage("manager", id));
    await stack.waitForStatus(id, { waitingOn: ["buyer-1"], approvers: [{}, { signed: {} }, {}] });

    const replayHandled = Promise.withResolvers<void>();
    stack.faults.clicks = (_, run) => run().finally(replayHandled.resolve);
    expect(await postInteraction(request)).toBe(200);
    await replayHandled.promise;
    expect(await stack.getRequest(id)).toMatchObject({
      status: "awaiting-approval",
      waitingOn: ["buyer-1"],
    });
    await stack.publishWorkspace({});
  });

  test("if its approval digest is not the draft's", async () => {
    const { id, buyer1Message } = await submitForApproval();
    const form = buildClickForm("buyer-1", buyer1Message, "Approve").replace(
      (await stack.getRequest(id)).seal,
      "0".repeat(64),
    );
    await postInteraction(signSlackRequest(form, getCurrentTime()));
    await waitForMessage("buyer-1", id, "The draft has changed since you saw it");
    expect(await stack.getRequest(id)).toMatchObject({ waitingOn: BUYERS });
  });
});

test.each([
  ["needs a comment", [{ description: "Rig", supplier: "alder", quantity: 1, unitPrice: 26_000 }]],
  ["too long to show", Array.from({ length: 200 }, () => CHAIR_REQUEST.lines[0])],
])("where a message says %j, approving is left to the page", async (explanation, lines) => {
  const { buyer1Message } = await submitForApproval({ lines });
  expect(getMessageText(buyer1Message)).toContain(explanation);
  expect(getMessageText(buyer1Message)).toContain("Verdict: review");
  expect(getButtonLabels(buyer1Message)).toEqual(["Reject", "Open"]);
});

test("markup in a description, a supplier's name or a comment is escaped", async () => {
  const { id, buyer1Message } = await submitForApproval(REQUEST_WITH_MARKUP);
  await stack.submitDecision("buyer-2", id, "reject", { comment: `No ${MARKUP}` });
  for (const prefix of ["Why", "What", "Who"])
    expect(getMessageText(buyer1Message)).toContain(`${prefix} ${MARKUP}`);
  const rejectionMessages = ["buyer-1", "requester"].map((user) =>
    waitForMessage(user, id, `No ${MARKUP}`),
  );

  for (const { text, blocks } of [buyer1Message, ...(await Promise.all(rejectionMessages))]) {
    const [textBlock, ...otherBlocks] = blocks;
    expect(textBlock.type).toBe("rich_text");
    expect(new Set(textBlock.elements[0].elements.map(({ type }) => type))).toEqual(
      new Set(["text"]),
    );
    expect(JSON.stringify(otherBlocks)).not.toContain("evil");
    expect(text).toContain("&lt;!channel&gt; &lt;https://evil.example|Open&gt; *bold* &amp;amp;");
  }
});

test("someone who is not in Slack, or is a guest there, gets mail, and nothing is retried", async () => {
  const failures: unknown[] = [];
  stack.faults.approvals = async (_, run) => {
    const result: any = await run();
    failures.push(...result.batchItemFailures);
    return result;
  };
  for (const [requester, manager] of [
    ["auditor", "finance"],
    ["finance", "owner"],
  ]) {
    const id = await stack.createPendingRequest(
      { ...NEW_STARTERS_REQUEST, costCentre: "OPS" },
      requester,
    );
    await stack.submitDecision("buyer-1", id);
    await waitUntil(async () =>
      expect(await getDeliveries(stack, id)).toMatchObject({
        [`sign/1/2/asked/mail/${manager}`]: { status: "sent" },
        [`sign/1/2/asked/slack/${manager}`]: { status: "skipped" },
      }),
    );
    expect(slack.listMessages(manager, id)).toEqual([]);
  }
  expect(failures).toEqual([]);
});

test("a rate limit delays one message, which is visible and is retried after Retry-After", async () => {
  let callCount = 0;
  slack.faults["chat.postMessage"] = ({ channel }, response) =>
    channel === "buyer-1" && ++callCount === 1 && sendRateLimit(response, 3600);
  const id = await stack.submitRequest();
  await waitUntil(async () =>
    expect(await getDeliveries(stack, id)).toMatchObject({
      "sign/1/1/asked/slack/buyer-1": { status: "failed", error: expect.stringContaining("rate") },
      "sign/1/1/asked/slack/buyer-2": { status: "sent" },
      "sign/1/1/asked/mail/buyer-1": { status: "sent" },
    }),
  );

  let isRetried = false;
  stack.faults.approvals = (event, run) =>
    run().finally(() => (isRetried ||= JSON.stringify(event).includes(id)));
  await waitForRetry(stack, () => expect(isRetried).toBe(true));
  expect(callCount).toBe(1);

  stack.runtime.clock.advanceTime(60 * MINUTE_MS);
  await waitForRetry(stack, async () =>
    expect((await getDeliveries(stack, id))["sign/1/1/asked/slack/buyer-1"].status).toBe("sent"),
  );
  for (const buyer of BUYERS) expect(slack.listMessages(buyer, id)).toHaveLength(1);
  expect(await stack.listMail(id)).toHaveLength(2);
});

test("a click and an update are retried after Slack errors, but a deleted message is skipped", async () => {
  const { id, buyer1Message } = await submitForApproval();
  slack.faults["users.info"] = (_, response) => sendSlackError(response, "internal_error");
  expect(await clickButton("buyer-1", buyer1Message)).toBe(200);
  await waitForMessage("buyer-1", id, "Your click has not counted yet");

  slack.faults = {
    "chat.update": ({ channel }, response) =>
      sendSlackError(
        response,
        channel === buyer1Message.channel ? "service_unavailable" : "message_not_found",
      ),
  };
  await waitForRetry(stack, async () =>
    expect(await getDeliveries(stack, id)).toMatchObject({
      "closed/sign/1/1/asked/slack/buyer-1": {
        status: "failed",
        error: expect.stringContaining("service_unavailable"),
      },
      "closed/sign/1/1/asked/slack/buyer-2": { status: "skipped" },
    }),
  );
  await stack.waitForStatus(id, "ordered");

  slack.faults = {};
  await waitForRetry(stack, () =>
    expect(getMessageText(slack.listMessages("buyer-1", id)[0])).toContain(
      "Approved by First Buyer",
    ),
  );
  expect(await stack.listOrders(id)).toHaveLength(1);
});

test("the manual shows the app's manifest", async () => {
  const manual = await readFile(join(ROOT, "docs", "deploying.md"), "utf8");
  const [, documentedManifest] = /```json\n(\{\s+"display_information"[^`]+)```/.exec(manual) ?? [];
  expect(JSON.parse(documentedManifest)).toEqual(
    buildSlackManifest("https://purchasing.example.com"),
  );
});
