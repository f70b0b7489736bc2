// Runs the reference supplier agent for one of the example's suppliers.
import { createPublicKey, generateKeyPairSync, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { getSupplierSecretName } from "../../contracts/workspace/secrets.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import { listenOnLoopback } from "../../infra/local/loopback.ts";

const SUPPLIER_ID = "cedar";
const PRICES_PATH = join(import.meta.dirname, "../../examples", "supplier-agent", "prices.csv");
const CLIENT_ID = "example-instruments";

const readJson = <T>(file: string): Partial<T> =>
  existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as T) : {};
const writeJson = (file: string, value: object): void =>
  writeFileSync(file, JSON.stringify(value, null, 2), { mode: 0o600 });

const generatePrivateKey = (): string =>
  generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });

/**
 * Starts the agent, and returns `workspace` with the agent's address and card added. The port and
 * key are stored in `dataDirectory`, so the workspace is unchanged after a restart. The agent's
 * code loads on its first request.
 */
export async function withExampleSupplier(
  workspace: Workspace,
  dataDirectory: string,
): Promise<Workspace> {
  mkdirSync(dataDirectory, { recursive: true });
  const [stateFile, secretsFile] = [
    join(dataDirectory, "supplier-agent.json"),
    join(dataDirectory, "secrets.json"),
  ];
  const savedState = readJson<{ port: number; privateKey: string; clientSecret: string }>(
    stateFile,
  );
  const { port = 0, privateKey = generatePrivateKey(), clientSecret = randomUUID() } = savedState;
  const server = await listenOnLoopback(port).catch(() => listenOnLoopback(0));
  const address = new URL(server.url);
  if (!savedState.port) {
    const secret = {
      [getSupplierSecretName(address.hostname)]: { clientId: CLIENT_ID, clientSecret },
    };
    writeJson(secretsFile, { ...readJson(secretsFile), ...secret });
    writeJson(stateFile, { port: Number(address.port), privateKey, clientSecret });
  }

  const name = workspace.suppliers.find(({ id }) => id === SUPPLIER_ID)?.name ?? SUPPLIER_ID;
  const clients = { [CLIENT_ID]: clientSecret };
  const loadAgent = async (): Promise<{
    fetch(request: Request): Response | Promise<Response>;
  }> => {
    const { createSupplierAgent } = await import("../../examples/supplier-agent/agent.ts");
    return createSupplierAgent({ name, url: server.url, prices: PRICES_PATH, privateKey, clients });
  };
  let agent: ReturnType<typeof loadAgent> | undefined;
  server.setListener(
    getRequestListener(async (request) => (await (agent ??= loadAgent())).fetch(request), {
      overrideGlobalObjects: false,
    }),
  );

  const publicKey = createPublicKey(privateKey).export({ type: "spki", format: "pem" });
  const { settings, suppliers } = workspace;
  const cards = [{ id: SUPPLIER_ID, version: "1.0.0", key: publicKey, skill: "quote" }];
  return {
    ...workspace,
    // Every later change to the workspace parses the settings from `yaml` again.
    yaml: `${workspace.yaml}\nsupplierAgents: ${JSON.stringify({ cards })}\n`,
    settings: { ...settings, supplierAgents: { ...settings.supplierAgents, cards } },
    suppliers: suppliers.map((supplier) =>
      supplier.id === SUPPLIER_ID ? { ...supplier, agent: server.url } : supplier,
    ),
  };
}
