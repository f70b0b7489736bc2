// A test client that uses a running stack over HTTP only.
import { setTimeout } from "node:timers/promises";
import { expect } from "@jest/globals";

export const CHAIR_REQUEST = { lines: [{ sku: "CHR-100", quantity: 1 }] };
export const NEW_STARTERS_REQUEST = {
  costCentre: "ENG",
  reason: "Two new starters",
  lines: [
    { sku: "CHR-100", quantity: 2 },
    { sku: "MON-27", quantity: 4 },
  ],
};

/** Polls `check` and returns its first result. Rethrows its last error after `timeoutSeconds`. */
export async function waitUntil<T>(check: () => T | Promise<T>, timeoutSeconds = 30): Promise<T> {
  const deadline = Date.now() + timeoutSeconds * 1000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(25);
    }
  }
}

export function createClient(url: string) {
  async function getToken(person: string) {
    const response = await fetch(`${url}/local/token`, {
      method: "POST",
      body: JSON.stringify({ person }),
    });
    return (await response.json()).token as string;
  }

  async function callApi(
    person: string,
    method: string,
    path: string,
    body?: unknown,
    headers = {},
  ) {
    const response = await fetch(`${url}/v1${path}`, {
      method,
      headers: { Authorization: `Bearer ${await getToken(person)}`, ...headers },
      ...(body !== undefined && { body: typeof body === "string" ? body : JSON.stringify(body) }),
    });
    return { status: response.status, headers: response.headers, body: await response.json() };
  }

  const getJson = async (path: string, person = "auditor") =>
    (await callApi(person, "GET", path)).body;
  const getRequest = (id: string) => getJson(`/requests/${id}`);

  /** Returns request `id` once it matches `expected`, a status or a set of fields. */
  const waitForStatus = (id: string, expected: string | object) =>
    waitUntil(async () => {
      const request = await getRequest(id);
      expect(request).toMatchObject(
        typeof expected === "string" ? { status: expected } : { ...expected },
      );
      return request;
    });

  async function submitRequest(request: unknown = CHAIR_REQUEST, person = "requester") {
    const { status, body } = await callApi(person, "POST", "/requests", request);
    expect({ status, body }).toMatchObject({ status: 202 });
    return body.id as string;
  }

  const sendCommand = (person: string, id: string, command: string, body: unknown = {}) =>
    callApi(person, "POST", `/requests/${id}/${command}`, body);
  const submitDecision = (person: string, id: string, decision = "approve", fields = {}) =>
    sendCommand(person, id, "decisions", { revision: 1, decision, ...fields });

  return {
    url,
    getToken,
    callApi,
    getJson,
    getRequest,
    waitForStatus,
    submitRequest,
    sendCommand,
    submitDecision,

    /** Submits `request`, and returns its id once it awaits its first approval. */
    async createPendingRequest(request?: unknown, person?: string) {
      const id = await submitRequest(request, person);
      await waitForStatus(id, "awaiting-approval");
      return id;
    },

    /** Approves each step as the first person in `waitingOn`. */
    async approveAllSteps(id: string) {
      let request = await waitForStatus(id, "awaiting-approval");
      while (request.status === "awaiting-approval") {
        const { status, body } = await submitDecision(request.waitingOn[0], id, "approve", {
          revision: request.revision,
          comment: "Agreed",
        });
        expect({ status, body }).toMatchObject({ status: 200 });
        request = body;
      }
    },

    listOrders: async (id: string) => (await getJson(`/orders?request=${id}`)).items,
    getBudget: async (costCentre: string) =>
      (await getJson("/budgets")).items.find((budget) => budget.costCentre === costCentre),

    /** Returns the request's events in order, optionally only those of `type`. */
    async listEvents(id: string, type?: string) {
      const { items } = await getJson(`/requests/${id}/events`);
      return items
        .flatMap((record) => record.events)
        .filter((event) => event.type === (type ?? event.type));
    },

    /** Returns the mail whose text contains `id`, optionally only that sent to `person`. */
    async listMail(id: string, person?: string) {
      const { items } = await (await fetch(`${url}/local/mail`)).json();
      return items.filter(
        ({ text, to }) => text.includes(id) && (!person || to.includes(`${person}@example.com`)),
      );
    },

    setSwitch: (target: string, stopped: boolean, person = "owner") =>
      callApi(person, "PUT", `/switches/${target}`, { stopped, reason: "A drill" }),
  };
}

export type Client = ReturnType<typeof createClient>;
