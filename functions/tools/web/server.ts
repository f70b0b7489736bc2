import type { HttpMessage } from "../../../contracts/agents/mcp.ts";
import { ReadPageInput, ReadPageOutput } from "../../../contracts/agents/research-tools.ts";
import { createToolServerHandler, toToolResult } from "../../../lib/runtime/mcp-server.ts";
import type { Handler } from "../../../lib/runtime/observability.ts";
import type { Network } from "./download.ts";
import { readPage } from "./page.ts";

/** The timeout covers a page and all of its redirects. */
const TIMEOUT_MS = 10_000;

/** Creates the web tool's handler, which makes its requests through `network`. */
export const createWebToolHandler = (network: Network): Handler<unknown, HttpMessage> =>
  createToolServerHandler("web", (server) => {
    server.registerTool(
      "read_page",
      {
        description: "Gives the start and the end of the text at a public HTTPS address.",
        inputSchema: ReadPageInput,
        outputSchema: ReadPageOutput,
        annotations: { readOnlyHint: true },
      },
      async ({ url }) =>
        toToolResult(await readPage(url, network, AbortSignal.timeout(TIMEOUT_MS))),
    );
  });
