// A one-tool Bedrock agent on LangGraph's `StateGraph`, which loads less than `createAgent`.
import { ChatBedrockConverse } from "@langchain/aws";
import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import * as z from "zod";

const priceTool = tool(({ sku }) => `${sku} costs 189.00`, {
  name: "price",
  description: "Gives an item's price.",
  schema: z.object({ sku: z.string() }),
});
const model = new ChatBedrockConverse({
  model: "scripted",
  region: process.env.AWS_REGION,
}).bindTools([priceTool]);

const agent = new StateGraph(MessagesAnnotation)
  .addNode("model", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
  .addNode("tools", new ToolNode([priceTool]))
  .addEdge(START, "model")
  .addConditionalEdges("model", toolsCondition)
  .addEdge("tools", "model")
  .compile();

export async function handler(question: string) {
  const { messages } = await agent.invoke({ messages: [{ role: "user", content: question }] });
  return messages.at(-1)?.text;
}
