import { hash } from "node:crypto";
import { verifyAgentCardSignature } from "@a2a-js/sdk";
import * as errors from "@a2a-js/sdk/errors";
import { describe, expect, jest, test } from "@jest/globals";
import { auth } from "@modelcontextprotocol/client";
import { decodeJwt, exportJWK, importSPKI } from "jose";
import {
  createA2aClient,
  createMcpClient,
  getAssistantToken,
} from "../support/assistant-clients.ts";
import { CHAIR_REQUEST, waitUntil } from "../support/client.ts";
import { useStack } from "../support/stack.ts";

const stack = useStack();

const MONITOR_REQUEST = { lines: [{ description: "monitor", quantity: 1 }] };
const REDIRECT_URI = "http://127.0.0.1:4284/callback";

const fetchJson = async (path: string) => (await fetch(stack.url + path)).json();

describe("over MCP", () => {
  test("a request goes from a search, through a question and a person, to an order", async () => {
    const { client, callTool } = await createMcpClient(stack.url);
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual([
      "search_catalogue",
      "submit_request",
      "answer_questions",
      "get_request",
    ]);
    expect((await callTool("search_catalogue", { query: "whiteboard marker" })).items).toEqual([
      {
        sku: "MRK-BLK",
        description: "Whiteboard marker, black",
        supplier: "alder",
        unit: "each",
        unitPrice: "1.5289",
        currency: "EUR",
        smallestOrder: "15",
        pack: "3",
      },
    ]);

    const { id } = await callTool("submit_request", { key: "one", request: MONITOR_REQUEST });
    await stack.waitForStatus(id, "needs-input");
    const [question] = (await callTool("get_request", { id })).questions;
    await callTool("answer_questions", { id, answers: { [question.id]: "MON-24" } });
    await stack.waitForStatus(id, "awaiting-approval");
    const pendingRequest = await callTool("get_request", { id });
    expect(pendingRequest).toMatchObject({ orders: [], url: `${stack.url}/requests/${id}` });
    expect(pendingRequest).not.toHaveProperty("seal");

    await stack.approveAllSteps(id);
    await stack.waitForStatus(id, { status: "ordered", requester: "requester" });
    expect(await callTool("get_request", { id })).toMatchObject({
      status: "ordered",
      drafts: [
        { lines: [{ sku: "MON-24", net: "139.00" }, ...pendingRequest.drafts[0].lines.slice(1)] },
      ],
      orders: await stack.listOrders(id),
    });

    expect(
      await callTool("submit_request", { key: "one", request: MONITOR_REQUEST }),
    ).toMatchObject({ id });
    await expect(
      callTool("submit_request", { key: "one", request: CHAIR_REQUEST }),
    ).rejects.toThrow("one was used for a different request");
  });

  test("an assistant sees and answers only what its person may, on the older handshake too", async () => {
    const id = await stack.submitRequest(MONITOR_REQUEST, "buyer-2");
    const [question] = (await stack.waitForStatus(id, "needs-input")).questions;
    const otherRequester = await createMcpClient(stack.url, "requester", {});
    await expect(otherRequester.callTool("get_request", { id })).rejects.toThrow(
      "not yours to see",
    );
    const auditor = await createMcpClient(stack.url, "auditor");
    expect(await auditor.callTool("get_request", { id })).toMatchObject({ status: "needs-input" });
    await expect(
      auditor.callTool("answer_questions", { id, answers: { [question.id]: "MON-24" } }),
    ).rejects.toThrow("Only the requester");
  });

  test("invalid input names its field, and an internal error does not reveal its cause", async () => {
    const { callTool } = await createMcpClient(stack.url);
    const request = { lines: [{ sku: "CHR-100", quantity: -1 }] };
    await expect(callTool("submit_request", { key: "bad", request })).rejects.toThrow(
      /quantity.*must be above 0/,
    );
    stack.faults.desk = () => Promise.reject(new Error("a secret"));
    await expect(callTool("search_catalogue", { query: "chair" })).rejects.toThrow(
      "safe to try again",
    );
  });
});

describe("over A2A", () => {
  test("a task goes through input-required and a person, to completed", async () => {
    const { sendMessage, getTask } = await createA2aClient(stack.url);
    const searchReply = await sendMessage({ data: { query: "chair" } });
    expect(searchReply.parts[0].data.items).toMatchObject([
      { sku: "CHR-100", unitPrice: "189.00" },
    ]);

    const sendRequest = () => sendMessage({ text: "3 monitors please" }, { messageId: "first" });
    const { id } = await sendRequest();
    const waitForState = (state: string) =>
      waitUntil(async () => {
        const task = await getTask(id);
        expect(task.status.state).toBe(`TASK_STATE_${state}`);
        return task;
      });
    const { message } = (await waitForState("INPUT_REQUIRED")).status;
    expect(message.parts[0].text).toContain("MON-27");
    await sendMessage({ text: "the 27 inch one" }, { taskId: id });

    await stack.waitForStatus(id, "awaiting-approval");
    expect((await waitForState("WORKING")).artifacts).toMatchObject([{ name: "draft" }]);
    await stack.approveAllSteps(id);
    const [draft, order] = (await waitForState("COMPLETED")).artifacts.map(
      ({ parts }) => parts[0].data,
    );
    expect(draft.lines[0]).toMatchObject({ sku: "MON-27", quantity: "3" });
    expect([order]).toEqual(await stack.listOrders(id));

    expect(await sendRequest()).toMatchObject({ id });
    await expect(sendMessage({ text: "approve" }, { taskId: id })).rejects.toThrow(
      errors.UnsupportedOperationError,
    );
  });

  test("plain text answers only a single open question, and a retry does not answer the next one", async () => {
    const { sendMessage } = await createA2aClient(stack.url);
    const lines = [{ description: "monitor", quantity: 1 }, { sku: "CHR-100" }];
    const { id: taskId } = await sendMessage({ data: { lines } });
    const [item, quantity] = (await stack.waitForStatus(taskId, "needs-input")).questions;
    await expect(sendMessage({ text: "24" }, { taskId })).rejects.toThrow(
      "Several questions are open",
    );

    await sendMessage({ data: { answers: { [item.id]: "24" } } }, { taskId });
    await stack.waitForStatus(taskId, { questions: [{ id: quantity.id }] });
    await sendMessage({ text: "24" }, { taskId });
    expect(await stack.getRequest(taskId)).toMatchObject({ questions: [{ id: quantity.id }] });
  });

  test("a caller's contextId is preserved, and only a person can cancel a task", async () => {
    const { client, sendMessage, getTask } = await createA2aClient(stack.url, "manager");
    const task = await sendMessage({ data: CHAIR_REQUEST }, { contextId: "chat:7" });
    const { id } = task.status.message.parts[1].data;
    await stack.waitForStatus(id, "awaiting-approval");
    await expect(client.cancelTask({ id: task.id, tenant: "", metadata: {} })).rejects.toThrow(
      errors.TaskNotCancelableError,
    );
    await expect((await createA2aClient(stack.url)).getTask(task.id)).rejects.toThrow(
      errors.TaskNotFoundError,
    );

    await stack.sendCommand("manager", id, "cancel");
    await stack.waitForStatus(id, "cancelled");
    expect(await getTask(task.id)).toMatchObject({
      id: task.id,
      contextId: "chat:7",
      status: { state: "TASK_STATE_CANCELED" },
    });
  });

  test.each([
    [[{ text: "This" }, { raw: "AAAA" }], "A file goes to /v1/requests"],
    [[{ data: CHAIR_REQUEST }, { data: CHAIR_REQUEST }], "at most one data part"],
    [[{ data: [CHAIR_REQUEST] }], "an object"],
    [[{ data: { ...CHAIR_REQUEST, decision: "approve" } }], "decision is not a known field"],
    [[], "needs either lines or text"],
  ])("unsupported message parts are rejected, not ignored: %j", async (parts, cause) => {
    await expect((await createA2aClient(stack.url)).sendMessage(parts)).rejects.toThrow(cause);
  });

  test.each([
    ["SendMessage", "0.3", -32009],
    ["SendStreamingMessage", "1.0", -32004],
    ["CreateTaskPushNotificationConfig", "1.0", -32003],
  ])("%s in %s is refused with %i", async (method, version, code) => {
    const response = await fetch(`${stack.url}/a2a`, {
      method: "POST",
      headers: {
        Authorization: `Bearer ${await getAssistantToken(stack.url)}`,
        "A2A-Version": version,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 4, method, params: {} }),
    });
    expect(await response.json()).toMatchObject({ id: 4, error: { code } });
  });

  test("the agent card verifies with the served key, which differs from the history key", async () => {
    const card = await fetchJson("/.well-known/agent-card.json");
    const { keys } = await fetchJson("/.well-known/jwks.json");
    const verifyCard = verifyAgentCardSignature(async (kid) => keys.find((key) => key.kid === kid));
    await expect(verifyCard(card)).resolves.toBeUndefined();
    jest.spyOn(console, "debug").mockImplementationOnce(() => undefined);
    const forgedInterfaces = [{ ...card.supportedInterfaces[0], url: "https://elsewhere.example" }];
    await expect(verifyCard({ ...card, supportedInterfaces: forgedInterfaces })).rejects.toThrow(
      "No valid",
    );

    const { publicKey } = await stack.getJson("/audit/key");
    const historyKey = await exportJWK(await importSPKI(publicKey, "RS256", { extractable: true }));
    expect(keys[0].n).not.toBe(historyKey.n);
  });
});

describe("tokens", () => {
  const fetchStatus = async (path: string, token: string, body?: object) => {
    const headers = { Authorization: `Bearer ${token}`, Cookie: `session=${token}` };
    const postOptions = body && { method: "POST", body: JSON.stringify(body) };
    return (await fetch(stack.url + path, { headers, redirect: "manual", ...postOptions })).status;
  };

  /** Signs in as buyer-1 at `page`, and returns the authorization code. */
  async function getAuthorizationCode(page: URL | string) {
    const body = new URLSearchParams({ person: "buyer-1" });
    const { headers } = await fetch(page, { method: "POST", body, redirect: "manual" });
    return new URL(headers.get("Location") ?? "").searchParams.get("code") ?? "";
  }

  async function signIn(resourcePath: string, redirect_uri: string, extraParameters = {}) {
    const { client_id, authorization_servers } = await fetchJson(
      `/.well-known/oauth-protected-resource${resourcePath}`,
    );
    const code_challenge = hash("sha256", "verifier", "base64url");
    const query = new URLSearchParams({
      client_id,
      redirect_uri,
      code_challenge,
      ...extraParameters,
    });
    const code = await getAuthorizationCode(`${authorization_servers[0]}?${query.toString()}`);
    const body = new URLSearchParams({ code, code_verifier: "verifier" });
    return (await fetch(`${authorization_servers[0]}/token`, { method: "POST", body })).json();
  }

  test("the MCP client discovers the authorization server, and gets a token for /mcp only", async () => {
    const serverUrl = `${stack.url}/mcp`;
    const { client_id } = await fetchJson("/.well-known/oauth-protected-resource/mcp");
    const session: any = {};
    const provider = {
      redirectUrl: REDIRECT_URI,
      clientMetadata: { redirect_uris: [REDIRECT_URI] },
      clientInformation: () => ({ client_id }),
      tokens: () => session.tokens,
      saveTokens: (tokens) => void (session.tokens = tokens),
      codeVerifier: () => session.verifier,
      saveCodeVerifier: (verifier) => void (session.verifier = verifier),
      discoveryState: () => session.discovery,
      saveDiscoveryState: (discovery) => void (session.discovery = discovery),
      redirectToAuthorization: async (page) =>
        void (session.code = await getAuthorizationCode(page)),
    };
    await auth(provider, { serverUrl });
    await auth(provider, { serverUrl, authorizationCode: session.code });
    const token = session.tokens.access_token;
    expect(decodeJwt(token)).toMatchObject({ aud: serverUrl, client_id });
    expect(await fetchStatus("/mcp", token)).toBe(405);
    expect(await fetchStatus("/a2a", token, {})).toBe(401);
  });

  test("the API and the console reject assistant tokens, so an approver's assistant cannot approve", async () => {
    const id = await stack.createPendingRequest({ lines: [{ sku: "CBL-C2", quantity: 1 }] });
    const tryApproval = (token: string) =>
      fetchStatus(`/v1/requests/${id}/decisions`, token, { revision: 1, decision: "approve" });
    const { client_id: resource } = await fetchJson("/.well-known/oauth-protected-resource");
    const unboundTokens = await signIn("/mcp", REDIRECT_URI);
    const boundTokens = await signIn("/mcp", REDIRECT_URI, { resource });
    for (const token of [
      unboundTokens.access_token,
      unboundTokens.id_token,
      boundTokens.access_token,
    ]) {
      expect(await tryApproval(token)).toBe(401);
      expect([302, 401]).toContain(await fetchStatus(`/requests/${id}`, token));
    }
    const consoleToken = await stack.getToken("buyer-1");
    expect(await fetchStatus(`/requests/${id}`, consoleToken)).toBe(200);
    expect(await tryApproval(consoleToken)).toBe(200);
    await stack.waitForStatus(id, "ordered");
    await stack.waitForIdle();
  });

  test.each(["/mcp", "/a2a"])(
    "%s accepts only an assistant's access token",
    async (resourcePath) => {
      const unboundTokens = await signIn("", `${stack.url}/signed-in`);
      const boundTokens = await signIn("", `${stack.url}/signed-in`, {
        resource: stack.url + resourcePath,
      });
      const { id_token } = await signIn(resourcePath, REDIRECT_URI);
      for (const token of [
        "",
        unboundTokens.id_token,
        unboundTokens.access_token,
        boundTokens.access_token,
        id_token,
      ])
        expect(await fetchStatus(resourcePath, token, {})).toBe(401);
    },
  );

  test("a token that the issuer has revoked gets 401, even if the gateway accepted it", async () => {
    const { callTool } = await createMcpClient(stack.url, "requester", {});
    stack.faults.desk = (event, run) => run({ ...event, token: "revoked" });
    await expect(callTool("search_catalogue", { query: "chair" })).rejects.toMatchObject({
      status: 401,
    });
  });
});
