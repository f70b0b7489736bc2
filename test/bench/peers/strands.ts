// A one-tool Bedrock agent on Strands.
import { Agent, BedrockModel, tool } from "@strands-agents/sdk";
import * as z from "zod";

const priceTool = tool({
  name: "price",
  description: "Gives an item's price.",
  inputSchema: z.object({ sku: z.string() }),
  callback: ({ sku }) => `${sku} costs 189.00`,
});
const model = new BedrockModel({ modelId: "scripted", stream: false });

// An `Agent` stores its conversation, so each invocation creates a new one.
export const handler = async (question: string) =>
  String(await new Agent({ model, tools: [priceTool], printer: false }).invoke(question));
