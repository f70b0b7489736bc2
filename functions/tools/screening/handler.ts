import { ScreenNamesInput, ScreenNamesOutput } from "../../../contracts/agents/research-tools.ts";
import { createToolServerHandler, toToolResult } from "../../../lib/runtime/mcp-server.ts";
import { loadScreeningWorkspace } from "../../../lib/stores/workspace.ts";
import { screenNames } from "./screen.ts";

export const handler = createToolServerHandler("screening", (server) => {
  server.registerTool(
    "screen_names",
    {
      description: "Screens names against the sanctions lists that are in force now.",
      inputSchema: ScreenNamesInput,
      outputSchema: ScreenNamesOutput,
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    async ({ names }) => toToolResult(screenNames(names, await loadScreeningWorkspace())),
  );
});
