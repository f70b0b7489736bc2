// A fake Bedrock Converse server, and a request that makes intake and research call it.
import { once } from "node:events";
import * as http from "node:http";
import * as http2 from "node:http2";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { loadWorkspace } from "../../cli/files.ts";
import { modelAgentNames } from "../../contracts/agents/agent-registry.ts";
import { buildHandler } from "../../infra/bundle.ts";
import type { Interceptor } from "../../infra/local/lambda.ts";
import { appendToFile, createWorkspace } from "./company.ts";
import { startStack } from "./stack.ts";
import { createTempDirectory } from "./temp-files.ts";

const PASSAGE = "Elm Joinery Ltd will build 2 benches for 480.00 EUR each";
export const FREE_TEXT_REQUEST = {
  text: `The lab is being refitted in spring. ${PASSAGE}. Please arrange.`,
};

const LINE = {
  passage: PASSAGE,
  description: "benches",
  quantity: "2",
  unitPrice: "480.00 EUR",
  supplier: "Elm Joinery Ltd",
};

/** Scripted outputs, keyed by the first property of the requested output schema. */
const OUTPUTS = {
  lines: { lines: [LINE], confidence: 0.99 },
  passages: { passages: [{ text: "We make oak furniture to measure.", shows: "background" }] },
  defends: { defends: "The price was not compared.", concedes: "It is small.", yields: false },
};
const TOOL_ARGUMENTS = { read_page: { url: "https://elm.example/" }, price: { sku: "CHR-100" } };

/** Calls the offered tool, if any. Then submits an output, or echoes the tool's result. */
function buildContentBlock({ messages, toolConfig }) {
  const tools = toolConfig.tools.map(({ toolSpec }) => toolSpec);
  const buildToolUse = (name: string, input: object) => ({
    toolUse: { toolUseId: "call1", name, input },
  });
  const result = messages.at(-1).content.find((block) => block.toolResult)?.toolResult;
  const tool = tools.find(({ name }) => name in TOOL_ARGUMENTS);
  if (tool && !result) return buildToolUse(tool.name, TOOL_ARGUMENTS[tool.name]);
  const submitTool = tools.find(({ name }) => name === "submit");
  if (!submitTool) return { text: result.content[0].text };
  return buildToolUse("submit", OUTPUTS[Object.keys(submitTool.inputSchema.json.properties)[0]]);
}

/** Overestimates: English averages about four bytes per token, and JSON about three. */
const estimateTokens = (json: string) => Math.ceil(Buffer.byteLength(json) / 3);

async function handleConverse(request, response) {
  const body = await text(request);
  const block = buildContentBlock(JSON.parse(body));
  const message = { role: "assistant", content: [block] };
  const [inputTokens, outputTokens] = [body, JSON.stringify(message)].map(estimateTokens);
  response.writeHead(200, { "Content-Type": "application/json" }).end(
    JSON.stringify({
      output: { message },
      stopReason: "text" in block ? "end_turn" : "tool_use",
      usage: { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens },
    }),
  );
}

/** Starts the server and returns its URL. The AWS SDK's Bedrock client requires HTTP/2. */
export async function startModelServer(httpVersion: 1 | 2) {
  const handleRequest = (request, response) => void handleConverse(request, response);
  const server =
    httpVersion === 1 ? http.createServer(handleRequest) : http2.createServer(handleRequest);
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Creates a workspace in which every agent that can use a model uses the one at `url`. */
function createModelWorkspace(url: string, modelId: string) {
  const model = { provider: "bedrock", id: modelId, url, price: { input: 1, output: 5 } };
  const models = Object.fromEntries(modelAgentNames.map((agent) => [agent, { model }]));
  const directory = createWorkspace({ people: 20 });
  appendToFile(directory, "countersign.yaml", `models: ${JSON.stringify(models)}\n`);
  appendToFile(directory, "suppliers.csv", "elm,Elm Joinery Ltd,IE,EUR,,new,,,elm.example,\n");
  return directory;
}

/** Starts a stack with the scripted model and a web tool that can reach a single fake page. */
export async function startStackWithModels(intercept: Interceptor = (_, __, run) => run()) {
  const url = await startModelServer(1);
  const webBundleDirectory = createTempDirectory();
  buildHandler(join(import.meta.dirname, "website.ts"), webBundleDirectory);
  const stack = await startStack(createModelWorkspace(url, "scripted"), (service, event, run) =>
    service === "web"
      ? run(event, join(webBundleDirectory, "index.mjs"))
      : intercept(service, event, run),
  );
  /** Research caches the facts that a model has extracted, so this publishes a new model ID. */
  const invalidateFactCache = async () =>
    stack.runtime.publishWorkspace(
      await loadWorkspace(createModelWorkspace(url, crypto.randomUUID())),
    );
  return { ...stack, invalidateFactCache };
}
