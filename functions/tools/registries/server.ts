import type { McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { RegistryResponse } from "../../../contracts/agents/research-tools.ts";
import {
  type CompanyRegistry,
  getRegistryUrl,
} from "../../../contracts/workspace/research-settings.ts";
import { getRegistrySecretName } from "../../../contracts/workspace/secrets.ts";
import { toToolResult } from "../../../lib/runtime/mcp-server.ts";
import { readSecret } from "../../../lib/stores/secrets.ts";
import { getCurrentSnapshotId, readSnapshot } from "../../../lib/stores/workspace.ts";
import { type RegistryConnection, RegistryUnavailableError, toRegistryAnswer } from "./request.ts";
import { REGISTRY_TOOLS } from "./tools.ts";

const TIMEOUT_MS = 10_000;

const Credentials = z.object({ apiKey: z.string().trim().min(1) });

/** A bad API key affects one registry, so it must not open the breaker for all three. */
function throwUnavailable({ message }: Error): never {
  throw new RegistryUnavailableError(`could not be asked (${message})`, { isDown: true });
}

/** The URL comes from the workspace settings, never from the caller, which may be a model. */
async function createConnection(registry: CompanyRegistry): Promise<RegistryConnection> {
  const { settings } = await readSnapshot(await getCurrentSnapshotId());
  const url = getRegistryUrl(registry, settings.research);
  if (!url) throw new RegistryUnavailableError("is not turned on", { isDown: false });
  const secretName = getRegistrySecretName(new URL(url).hostname);
  const credentials =
    registry === "companiesHouse"
      ? await readSecret(secretName, Credentials).catch(throwUnavailable)
      : undefined;
  return { url, apiKey: credentials?.apiKey, signal: AbortSignal.timeout(TIMEOUT_MS) };
}

export function registerRegistryTools(server: McpServer): void {
  for (const [name, tool] of Object.entries(REGISTRY_TOOLS)) {
    server.registerTool(
      name,
      {
        description: tool.description,
        inputSchema: tool.input,
        outputSchema: RegistryResponse,
        annotations: { readOnlyHint: true },
      },
      async (query) => {
        const lookup = createConnection(tool.registry).then((connection) =>
          tool.findCompanies(connection, query as never),
        );
        return toToolResult(await toRegistryAnswer(lookup));
      },
    );
  }
}
