// A scripted model server that implements Bedrock's Converse or OpenAI's chat completions.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll } from "@jest/globals";

export const PROVIDERS = ["bedrock", "openai-compatible"] as const;

/** The model's response to one request. With no turn left, the server responds with 500. */
export type ModelTurn =
  | { calls: [tool: string, input: unknown][]; omitsUsage?: true }
  | { replyText: string }
  | { status: number }
  | "hang"
  | "drop";

export const createToolCallTurn = (tool: string, input: unknown): ModelTurn => ({
  calls: [[tool, input]],
});
export const createSubmitTurn = (result: unknown) => createToolCallTurn("submit", result);
export const THROTTLED_TURN: ModelTurn = { status: 429 };
export const UNAVAILABLE_TURN: ModelTurn = { status: 503 };

/** Overestimates: English has about four bytes per token, and JSON about three. */
const estimateTokens = (json: string) => Math.ceil(Buffer.byteLength(json) / 3);

const PROTOCOLS = {
  bedrock: {
    path: /^\/model\/[^/]+\/converse$/,
    parseRequest: ({ system, messages, toolConfig, inferenceConfig }) => ({
      instructions: system[0].text,
      messageTexts: messages
        .flatMap(({ content }) => content)
        .flatMap((block) => block.text ?? block.toolResult?.content[0].text ?? []),
      tools: toolConfig.tools.map(({ toolSpec }) => toolSpec.name),
      maxTokens: inferenceConfig.maxTokens,
    }),
    buildMessage: ({ replyText, calls = [] }, id) => ({
      role: "assistant",
      content: replyText
        ? [{ text: replyText }]
        : calls.map(([name, input], index) => ({
            toolUse: { toolUseId: id + index, name, input },
          })),
    }),
    buildResponse: (message, { replyText }, inputTokens, outputTokens) => ({
      output: { message },
      stopReason: replyText ? "end_turn" : "tool_use",
      usage: { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens },
    }),
    buildError: (message) => ({ message }),
  },
  "openai-compatible": {
    path: /^\/chat\/completions$/,
    parseRequest: ({ messages: [system, ...messages], tools, max_tokens }) => ({
      instructions: system.content,
      messageTexts: messages.map(({ content }) => content).filter(Boolean),
      tools: tools.map((tool) => tool.function.name),
      maxTokens: max_tokens,
    }),
    buildMessage: ({ replyText = null, calls }, id) => ({
      role: "assistant",
      content: replyText,
      tool_calls: calls?.map(([name, input], index) => ({
        id: id + index,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      })),
    }),
    buildResponse: (message, { replyText, omitsUsage }, prompt_tokens, completion_tokens) => ({
      choices: [{ index: 0, message, finish_reason: replyText ? "stop" : "tool_calls" }],
      usage: omitsUsage ? undefined : { prompt_tokens, completion_tokens },
    }),
    buildError: (message) => ({ error: { message } }),
  },
};

export interface ModelRequest {
  instructions: string;
  /** The text of each message and tool result. */
  messageTexts: string[];
  tools: string[];
  maxTokens: number;
  authorization?: string;
  /** The tokens billed, estimated from the sizes of the request and the response. */
  tokens: number;
}

/**
 * Starts a server for the enclosing file or block.
 * Its turns and `requests` are cleared after each test.
 */
export function useModelServer(provider: (typeof PROVIDERS)[number], id = "scripted") {
  const protocol = PROTOCOLS[provider];
  const turns: ModelTurn[] = [];
  const requests: ModelRequest[] = [];
  const server = createServer((request, response) => void handleRequest(request, response));
  async function handleRequest(request, response) {
    const body = await text(request);
    const sendJson = (status: number, json: unknown) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(json));
    if (!protocol.path.test(request.url))
      return sendJson(404, protocol.buildError("No such route"));
    const { authorization } = request.headers;
    const modelRequest = { ...protocol.parseRequest(JSON.parse(body)), authorization, tokens: 0 };
    requests.push(modelRequest);

    const turn: any = turns.shift() ?? { status: 500 };
    if (turn === "hang") return;
    if (turn === "drop") return request.socket.destroy();
    if (turn.status) return sendJson(turn.status, protocol.buildError(`Scripted ${turn.status}`));
    const message = protocol.buildMessage(turn, `call${requests.length}x`);
    const [inputTokens, outputTokens] = [
      estimateTokens(body),
      estimateTokens(JSON.stringify(message)),
    ];
    modelRequest.tokens = inputTokens + outputTokens;
    sendJson(200, protocol.buildResponse(message, turn, inputTokens, outputTokens));
  }
  beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
  afterEach(() => {
    turns.length = requests.length = 0;
  });
  afterAll(() => server.close().closeAllConnections());

  return {
    requests,
    enqueueTurns: (...newTurns: ModelTurn[]) => turns.push(...newTurns),
    getTotalTokens: () => requests.reduce((sum, { tokens }) => sum + tokens, 0),
    /** Returns the model's entry for countersign.yaml. The server must be listening. */
    getSpec: (overrides = {}) => ({
      provider,
      id,
      url: `http://127.0.0.1:${(server.address() as { port: number }).port}`,
      price: { input: 1, output: 5 },
      ...overrides,
    }),
  };
}

/** Returns the workspace change that sets `models` in countersign.yaml. */
export const withModels = (getModels: () => object) => ({
  "countersign.yaml": (yaml: string) => `${yaml}\nmodels: ${JSON.stringify(getModels())}\n`,
});
