import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { expect, test } from "@jest/globals";
import { convert } from "html-to-text";
import { listenOnLoopback } from "../../infra/local/loopback.ts";
import { addWorkingDays } from "../../lib/values/calendar.ts";
import { getDeliveries, MARKUP, REQUEST_WITH_MARKUP, waitForRetry } from "../support/channels.ts";
import { NEW_STARTERS_REQUEST, waitUntil } from "../support/client.ts";
import { signSlackRequest } from "../support/servers/slack-server.ts";
import { DAY_MS, MINUTE_MS, useStack } from "../support/stack.ts";
import { createTempDirectory } from "../support/workspace.ts";

// With no signing secret, this is a stack without Slack.
const stack = useStack({}, () => ({
  slack: { botToken: "xoxb-unused", apiUrl: "http://127.0.0.1:1/" },
}));

/** Waits until the mail about request `id` is `expected`, each as `buyer-1: Please approve`. */
async function expectMail(id: string, expected: string[]) {
  await waitUntil(async () => {
    const actual = (await stack.listMail(id)).map(
      ({ to, subject }) => `${to[0].split("@")[0]}: ${subject.split(":")[0]}`,
    );
    expect(actual.toSorted()).toEqual(expected.toSorted());
  });
}
const BUYER_MAIL = ["buyer-1: Please approve", "buyer-2: Please approve"];

/** Points the approvals function at an SES proxy that rejects mail to `rejectedAddresses`. */
async function startSesProxy(rejectedAddresses: Set<string>) {
  const { endpoint, template } = stack.runtime;
  const ses = await listenOnLoopback(0);
  ses.setListener(async (request, response) => {
    const body = await text(request);
    if (rejectedAddresses.has(JSON.parse(body).Destination.ToAddresses[0])) {
      response.writeHead(400, { "X-Amzn-ErrorType": "MessageRejected" });
      return response.end(JSON.stringify({ message: "Email address is not verified." }));
    }
    const headers = {
      "Content-Type": "application/json",
      Authorization: String(request.headers.authorization),
    };
    const upstreamResponse = await fetch(endpoint + request.url, { method: "POST", headers, body });
    return response.writeHead(upstreamResponse.status).end(await upstreamResponse.text());
  });

  const { Code } = template
    .listResources<any>("AWS::Lambda::Function")
    .map(({ properties }) => properties)
    .find(({ Environment }) => Environment.Variables.POWERTOOLS_SERVICE_NAME === "approvals");
  const handlerUrl = pathToFileURL(
    join(template.directory, `asset.${Code.S3Key.replace(".zip", "")}`, "index.mjs"),
  );
  const wrapperPath = join(await createTempDirectory(), "index.mjs");
  await writeFile(
    wrapperPath,
    `process.env.AWS_ENDPOINT_URL_SESV2 = "${ses.url}";
     export const { handler } = await import("${handlerUrl.href}");`,
  );
  stack.faults.approvals = (event, run) => run(event, wrapperPath);
  return ses;
}

test("with no signing secret there is no Slack route, and only mail is sent", async () => {
  const click = signSlackRequest("payload=%7B%7D", stack.runtime.clock.now(), "");
  expect((await fetch(`${stack.url}/slack/clicks`, click)).status).toBe(404);
  const id = await stack.createPendingRequest();
  await waitUntil(async () =>
    expect(Object.keys(await getDeliveries(stack, id))).toEqual([
      "sign/1/1/asked/mail/buyer-1",
      "sign/1/1/asked/mail/buyer-2",
    ]),
  );
  await stack.sendCommand("requester", id, "cancel");
});

test("markup in a description, a supplier's name or a comment is escaped", async () => {
  const id = await stack.createPendingRequest(REQUEST_WITH_MARKUP);
  await expectMail(id, BUYER_MAIL);
  await stack.submitDecision("buyer-2", id, "reject", {
    comment: `No ${MARKUP}\r\nReview and decide: here\u202E`,
  });
  await expectMail(id, [...BUYER_MAIL, "requester: Your request was rejected"]);

  for (const [person, prefixes] of Object.entries({
    "buyer-1": ["Why", "What", "Who"],
    requester: ["Why", "No"],
  })) {
    const [{ subject, html, text }] = await stack.listMail(id, person);
    const renderedText = convert(html, {
      wordwrap: false,
      selectors: [{ selector: "h1", format: "block" }],
    });
    for (const prefix of prefixes)
      for (const part of [renderedText, subject + text])
        expect(part).toContain(`${prefix} ${MARKUP}`);
    expect(html.match(/<(a|img|https|!channel)\b/g)).toEqual(["<a"]);
    expect(html + text).not.toMatch(/\u202E|\nReview and decide: here/);
  }
});

test("a failed mail is visible, does not delay other mail, and is sent on retry", async () => {
  const rejectedAddresses = new Set(["buyer-1@example.com"]);
  const ses = await startSesProxy(rejectedAddresses);
  const id = await stack.submitRequest();
  await waitUntil(async () =>
    expect(await getDeliveries(stack, id)).toMatchObject({
      "sign/1/1/asked/mail/buyer-1": {
        status: "failed",
        error: "MessageRejected: Email address is not verified.",
      },
      "sign/1/1/asked/mail/buyer-2": { status: "sent" },
    }),
  );
  await expectMail(id, ["buyer-2: Please approve"]);

  rejectedAddresses.clear();
  await waitForRetry(stack, async () =>
    expect((await getDeliveries(stack, id))["sign/1/1/asked/mail/buyer-1"]).toEqual({
      person: "buyer-1",
      channel: "mail",
      at: expect.any(String),
      status: "sent",
    }),
  );
  await expectMail(id, BUYER_MAIL);
  ses.close();
});

test("a reminder comes after one working day, and the deputy is asked after three, once each", async () => {
  const { clock } = stack.runtime;
  const id = await stack.createPendingRequest(NEW_STARTERS_REQUEST);
  await expectMail(id, BUYER_MAIL);
  await stack.submitDecision("buyer-1", id);
  const expectedMail = [...BUYER_MAIL, "manager: Please approve"];
  await expectMail(id, expectedMail);
  const [{ at }] = await stack.listEvents(id, "approved");
  const getDueTime = (days: number) => Date.parse(addWorkingDays(at, days, "Europe/Dublin"));

  /** Advances the clock to `timeMs`, and waits for a sweep. */
  async function advanceClockTo(timeMs: number) {
    const sweepFinished = Promise.withResolvers<void>();
    stack.faults.sweep = (_, run) => run().finally(sweepFinished.resolve);
    clock.advanceTime(timeMs - clock.now());
    await sweepFinished.promise;
  }
  const stages = [
    { days: 1, newMail: ["manager: Reminder, please approve"] },
    { days: 3, newMail: ["manager: Overdue, please approve", "deputy: Overdue, please approve"] },
  ];
  for (const { days, newMail } of stages) {
    await advanceClockTo(getDueTime(days) - 5 * MINUTE_MS);
    await expectMail(id, expectedMail);
    expect((await stack.submitDecision("deputy", id)).status).toBe(403);
    await advanceClockTo(getDueTime(days) + MINUTE_MS);
    expectedMail.push(...newMail);
    await expectMail(id, expectedMail);
    await waitUntil(async () =>
      expect(Object.keys(await getDeliveries(stack, id))).toHaveLength(expectedMail.length),
    );
  }
  expect((await stack.listMail(id, "deputy"))[0].text).toContain(
    "You may sign for Example Manager",
  );

  await advanceClockTo(getDueTime(3) + 30 * DAY_MS);
  await stack.submitDecision("deputy", id);
  await stack.waitForStatus(id, "ordered");
  await expectMail(id, expectedMail);
  const reminderStages = (await stack.listEvents(id, "nudged")).map(({ stage }) => stage);
  expect(reminderStages).toEqual(["reminded", "escalated"]);
});
