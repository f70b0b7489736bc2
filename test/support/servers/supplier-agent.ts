// Runs the reference supplier agent on loopback, with hooks to modify its responses.
import { createPublicKey, generateKeyPairSync } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { afterAll, beforeAll, beforeEach } from "@jest/globals";
import {
  buildAgentCard,
  CARD_VERSION,
  createSupplierAgent,
  signAgentCard,
} from "../../../examples/supplier-agent/agent.ts";
import { listenOnLoopback } from "../../../infra/local/loopback.ts";
import { createTempDirectory } from "../workspace.ts";

export const generatePrivateKey = () =>
  generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });

const CREDENTIALS = { clientId: "buyer", clientSecret: "a secret: 100% +&" };
export const SECRETS = { "suppliers/127.0.0.1": CREDENTIALS };

/** `prices` holds CSV rows of item, from quantity, price and currency. */
export function useSupplier(id: string, prices: string) {
  const privateKey = generatePrivateKey();
  let closeServer: () => void;
  const supplier = {
    id,
    url: "",
    privateKey,
    pin: {
      id,
      version: CARD_VERSION,
      key: createPublicKey(privateKey).export({ type: "spki", format: "pem" }),
    },
    /** Every request received, with its JSON-RPC body if it has one. */
    requests: [] as { path: string; headers: any; method?: string; params?: any }[],
    getCalls: (method: string) => supplier.requests.filter((request) => request.method === method),
    /** If set, this is served instead of the agent card. */
    card: undefined as object | undefined,
    /** Mutates a task before it is sent, or returns a `Response` to send instead. */
    interceptTask: undefined as ((task: any, method: string) => unknown) | undefined,
    /** Serves an agent card that `modifyCard` has changed, signed with `key`. */
    async signCard(modifyCard: (card: any) => unknown, key = privateKey) {
      const card = buildAgentCard({ name: id, url: supplier.url } as any);
      modifyCard(card);
      supplier.card = await signAgentCard(card, key);
    },
  };

  beforeAll(async () => {
    const file = join(await createTempDirectory(), "prices.csv");
    await writeFile(file, `item,from quantity,price,currency\n${prices}`);
    const server = await listenOnLoopback(0);
    const clients = { [CREDENTIALS.clientId]: CREDENTIALS.clientSecret };
    const { url } = server;
    const agent = await createSupplierAgent({ name: id, url, prices: file, privateKey, clients });
    async function handleRequest(request: Request) {
      const path = new URL(request.url).pathname;
      const body = request.method === "POST" ? await request.text() : undefined;
      const call = path === "/a2a" ? JSON.parse(body!) : {};
      const { method, headers } = request;
      supplier.requests.push({ path, headers: Object.fromEntries(headers), ...call });
      if (supplier.card && path.endsWith("card.json")) return Response.json(supplier.card);
      const response = await agent.fetch(new Request(request.url, { method, headers, body }));
      if (!call.method || !response.ok) return response;
      const reply: any = await response.json();
      const task = reply.result?.task ?? reply.result;
      // This date keeps the quote valid under every test's clock.
      for (const { parts } of task?.artifacts ?? []) parts[0].data.validUntil = "2035-12-31";
      const replacement = await supplier.interceptTask?.(task ?? { status: {} }, call.method);
      return replacement instanceof Response ? replacement : Response.json(reply);
    }
    server.setListener(getRequestListener(handleRequest, { overrideGlobalObjects: false }));
    supplier.url = url;
    closeServer = () => server.close();
  });
  beforeEach(
    () => void Object.assign(supplier, { requests: [], card: undefined, interceptTask: undefined }),
  );
  afterAll(() => closeServer());
  return supplier;
}

export type FakeSupplier = ReturnType<typeof useSupplier>;

export const withTaskState = (state: string) => (task: any) => {
  task.status.state = `TASK_STATE_${state}`;
};

/** Returns the changes to the example workspace that register the agents of `suppliers`. */
export const withSupplierAgents = (suppliers: FakeSupplier[], overrides = {}) => ({
  "suppliers.csv": (text: string) =>
    suppliers.reduce(
      (rows, { id, url }) => rows.replace(new RegExp(`^${id},.*`, "m"), `$&${url}`),
      text,
    ),
  "countersign.yaml": (text: string) =>
    `${text}\nsupplierAgents: ${JSON.stringify({ cards: suppliers.map(({ pin }) => pin), ...overrides })}`,
});
