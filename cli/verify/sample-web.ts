// A fake `web` tool server that serves the sample suppliers' sites without network access.
import { ReadPageInput, ReadPageOutput } from "../../contracts/agents/research-tools.ts";
import { createToolServerHandler, toToolResult } from "../../lib/runtime/mcp-server.ts";
import { getSampleSiteText } from "./sample-suppliers.ts";

export const handler = createToolServerHandler("web", (server) => {
  server.registerTool(
    "read_page",
    { inputSchema: ReadPageInput, outputSchema: ReadPageOutput },
    async ({ url }) => {
      const text = getSampleSiteText(URL.parse(url)?.hostname.replace(/^www\./, "") ?? "");
      return toToolResult(
        text ? { url, text, links: [] } : { unread: "verify reads no real site." },
      );
    },
  );
});
