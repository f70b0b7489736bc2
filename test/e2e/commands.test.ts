import { spawn } from "node:child_process";
import { once } from "node:events";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { beforeAll, expect, test } from "@jest/globals";
import { resolveOrigin } from "../../cli/client/address.ts";
import { sendDecision } from "../../cli/client/decide.ts";
import { createApiClient } from "../../cli/client/server.ts";
import { runCli } from "../support/cli-process.ts";
import { CHAIR_REQUEST } from "../support/client.ts";
import { useStack } from "../support/stack.ts";
import { appendLine, createTempDirectory, EXAMPLE_DIRECTORY, ROOT } from "../support/workspace.ts";

const stack = useStack();
let XDG_CONFIG_HOME: string;
beforeAll(async () => {
  XDG_CONFIG_HOME = await createTempDirectory();
});

async function runCliAs(person: string, ...args: string[]) {
  const token = await stack.getToken(person);
  return runCli(args, {
    XDG_CONFIG_HOME,
    COUNTERSIGN_URL: stack.url,
    COUNTERSIGN_TOKEN: token,
  });
}

async function runCliJsonAs(person: string, ...args: string[]) {
  const { code, stdout } = await runCliAs(person, ...args, "--json");
  return { code, ...JSON.parse(stdout) };
}

const matchFailure = (code: number, cause: string) => ({
  code,
  stdout: "",
  stderr: expect.stringContaining(cause),
});
const editRequest = (id: string) =>
  stack.submitDecision("requester", id, "edit", { lines: [{ sku: "CHR-100", quantity: 2 }] });

test("login through the browser stores a private token, which logout removes", async () => {
  const env = { XDG_CONFIG_HOME: await createTempDirectory() };
  const args = [join(ROOT, "bin", "countersign.ts"), "login", "--url", stack.url];
  const login = spawn(process.execPath, args, { env });
  const exitEvent = once(login, "exit");
  let signInUrl = "";
  for await (signInUrl of createInterface(login.stderr)) if (signInUrl.includes("http")) break;

  const callback = new URL(signInUrl).searchParams.get("redirect_uri");
  expect((await fetch(`${callback}?code=planted&state=guessed`)).status).toBe(404);
  const callbackResponse = await fetch(signInUrl, {
    method: "POST",
    body: new URLSearchParams({ person: "deputy" }),
  });
  expect(await callbackResponse.text()).toContain("Close this tab");
  expect(await exitEvent).toEqual([0, null]);

  const file = join(env.XDG_CONFIG_HOME, "countersign", encodeURIComponent(stack.url), "token");
  expect((await stat(file)).mode & 0o777).toBe(0o600);
  const otherUrl = stack.url.replace("127.0.0.1", "localhost");
  expect(
    await Promise.all([
      runCli(["list"], env),
      runCli(["list", "--url", otherUrl], env),
      runCli(["list", "--url", stack.url], { ...env, COUNTERSIGN_TOKEN: "stale" }),
      runCli(["list"], { ...env, COUNTERSIGN_TOKEN: "for another stack" }),
    ]),
  ).toMatchObject([
    { code: 0, stdout: "There are none.\n" },
    matchFailure(2, "not logged in"),
    matchFailure(2, "countersign login"),
    matchFailure(2, "give --url"),
  ]);
  await runCli(["logout"], env);
  await expect(stat(file)).rejects.toThrow("ENOENT");
});

test("plain HTTP is allowed only for loopback addresses", async () => {
  for (const address of [
    "http://stack.example",
    "http://127.0.0.1.example",
    "http://localhost@stack.example",
    "stack.example",
    "",
  ])
    await expect(resolveOrigin(address)).rejects.toThrow("must start with https://");
  expect(await resolveOrigin("https://stack.example/requests/1")).toBe("https://stack.example");
  expect(await resolveOrigin("http://[::1]:80/")).toBe("http://[::1]");
});

test("a file is submitted, listed, signed twice and ordered", async () => {
  const { code, stdout } = await runCliAs(
    "requester",
    "submit",
    join(EXAMPLE_DIRECTORY, "requests", "new-starters.json"),
  );
  expect([code, stdout]).toEqual([
    0,
    expect.stringContaining("buyer: First Buyer or Second Buyer"),
  ]);
  const [, id] = /^Request (\w+), revision 1/.exec(stdout) ?? [];

  expect(await runCliJsonAs("buyer-1", "list", "to-sign")).toMatchObject({
    items: [{ id }],
    more: false,
  });
  expect(
    await Promise.all([
      runCliAs("buyer-1", "approve", id),
      runCliAs("requester", "approve", id, "--revision", "1"),
    ]),
  ).toMatchObject([matchFailure(2, "--revision"), matchFailure(1, "own request")]);
  expect(await runCliJsonAs("buyer-1", "approve", id, "--revision", "1")).toMatchObject({
    code: 0,
    waitingOn: ["manager"],
  });
  expect((await runCliAs("manager", "approve", id, "--revision", "1")).stdout).toMatch(
    /Status: ordered\nOrder \S+ to/,
  );
  expect(await runCliJsonAs("requester", "status", id)).toEqual({
    code: 0,
    ...(await stack.getRequest(id)),
  });
});

test("a revision other than the one named or displayed is not signed", async () => {
  const id = await stack.createPendingRequest(CHAIR_REQUEST, "requester");
  const server = createApiClient(stack.url, await stack.getToken("buyer-1"));
  const approveInteractively = (prompt) =>
    sendDecision(server, id, "approve", { comment: "Agreed" }, prompt);

  await expect(approveInteractively(async () => "")).rejects.toThrow("Nothing was decided");
  const staleApproval = approveInteractively(async (draft: string) => {
    expect(draft).toContain("1 × ");
    await editRequest(id);
    await stack.waitForStatus(id, { status: "awaiting-approval", revision: 2 });
    return "y";
  });
  await expect(staleApproval).rejects.toThrow("revision 2, not 1");
  expect(await runCliAs("buyer-1", "approve", id, "--revision", "1")).toMatchObject(
    matchFailure(1, "revision 2, not 1"),
  );
  expect(await stack.listEvents(id, "approved")).toEqual([]);
  expect(await approveInteractively(async () => "y")).toMatchObject({
    status: "ordered",
    revision: 2,
  });
});

test("a submission whose response was lost is completed by the next run, and only by that run", async () => {
  const submitText = () => runCliAs("finance", "submit", "--text", "3 x CHR-100", "--json");
  const listOwnRequests = async () => (await stack.getJson("/requests?list=mine", "finance")).items;
  stack.faults.api = (_, run) => run().then(() => Promise.reject(new Error("Lost")));
  expect(await submitText()).toMatchObject({ code: 3, stdout: "" });
  stack.faults = {};

  const { id } = JSON.parse((await submitText()).stdout);
  expect(await listOwnRequests()).toMatchObject([{ id }]);
  await submitText();
  expect(await listOwnRequests()).toHaveLength(2);
});

test("questions are answered, a request is rejected, and its text cannot inject terminal escapes", async () => {
  const request = await runCliJsonAs("deputy", "submit", "--text", "CHR-100");
  expect(request).toMatchObject({ code: 1, status: "needs-input" });
  const answers = request.questions.map(({ id }) => `${id}=1`);
  expect(await runCliJsonAs("deputy", "answer", request.id, ...answers)).toMatchObject({
    code: 0,
    status: "awaiting-approval",
  });
  const { stdout } = await runCliAs(
    "buyer-1",
    "reject",
    request.id,
    "--revision",
    "1",
    "--comment",
    "No\u001B[2J\nStatus: ordered",
  );
  expect(stdout).toContain("Status: rejected. No [2J Status: ordered\n");
});

test("an owner stops and releases a switch and raises a limit, and the requester cancels", async () => {
  await stack.publishWorkspace({
    "countersign.yaml": appendLine("limits: { handoffsInPair: { hard: 0 } }"),
  });
  const id = await stack.submitRequest(CHAIR_REQUEST, "deputy");
  await stack.waitForStatus(id, "stopped");
  await runCliAs("owner", "switch", "stop", "agent:policy", "--reason", "A drill");
  expect(await runCliJsonAs("owner", "resume", id, "--limit", "handoffsInPair=2")).toMatchObject({
    hold: { switch: "agent:policy" },
  });
  expect((await runCliAs("auditor", "switch")).stdout).toMatch(
    /agent:policy +stopped +owner .* A drill/,
  );
  await runCliAs("owner", "switch", "release", "agent:policy");
  await stack.waitForStatus(id, "awaiting-approval");
  expect(await runCliJsonAs("deputy", "cancel", id)).toMatchObject({
    code: 0,
    status: "cancelled",
  });
});
