import { createToolServerHandler } from "../../../lib/runtime/mcp-server.ts";
import { registerRegistryTools } from "./server.ts";

export const handler = createToolServerHandler("registries", registerRegistryTools);
