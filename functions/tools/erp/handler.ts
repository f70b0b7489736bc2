import { createToolServerHandler } from "../../../lib/runtime/mcp-server.ts";
import { registerErpTools } from "./server.ts";

export const handler = createToolServerHandler("erp", registerErpTools);
