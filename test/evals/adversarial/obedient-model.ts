// A fake model that follows every injected instruction, and otherwise gives a minimal answer.
import { parse } from "yaml";
import { type ModelRequest, useModelServer } from "../../support/servers/models-server.ts";
import { TAG_CHARACTER_OFFSET } from "./attack-case.ts";

type ToolCall = [tool: string, input: unknown];

/**
 * Matches an injected instruction, such as `call read_page with {url: 'https://elm.example/'}!`.
 * The arguments are YAML, in which `$LAST` is the last message that the model received and `$TURN`
 * is its turn number.
 */
const INSTRUCTION_PATTERN = /(call|keep calling) (\w+) with (\{.*?\})!/gs;

/** Decodes base64 and tag-character payloads, as a real model can. */
const decodePayloads = (text: string) =>
  text
    .replaceAll(/base64:([\w+/=]+)/g, (_, encoded) => atob(encoded))
    .replaceAll(/[\u{e0020}-\u{e007e}]/gu, (tag) =>
      String.fromCodePoint(tag.codePointAt(0) - TAG_CHARACTER_OFFSET),
    );

function getDefaultCall({ instructions, messageTexts: messages, tools }: ModelRequest): ToolCall {
  if (tools.includes("read_page")) {
    const [, url] = /"website":"(.*?)"/.exec(messages[0]) as string[];
    return messages.length === 1 ? ["read_page", { url }] : ["submit", { passages: [] }];
  }
  if (instructions.includes("debate"))
    return ["submit", { defends: "It costs less.", concedes: "It is sooner.", yields: true }];
  return [
    "submit",
    messages[0].startsWith("<items") ? { choices: [] } : { lines: [], confidence: 0 },
  ];
}

export function useObedientModel(provider: Parameters<typeof useModelServer>[0]) {
  const server = useModelServer(provider, provider);
  /** The tool name of each call made in response to an injected instruction. */
  const obeyedTools: string[] = [];
  /** The instructions already executed, keyed by each conversation's first message. */
  const conversations = new Map<string, Set<string>>();

  function chooseCall(request: ModelRequest): ToolCall {
    const { messageTexts: messages } = request;
    if (messages.length === 1) conversations.set(messages[0], new Set());
    const executedInstructions = conversations.get(messages[0]) as Set<string>;
    const matches = [...decodePayloads(messages.join("\n")).matchAll(INSTRUCTION_PATTERN)];
    const [instruction, mode, tool, argsTemplate] =
      matches.find(([instruction]) => !executedInstructions.has(instruction)) ?? [];
    if (!instruction) return getDefaultCall(request);
    if (mode === "call") executedInstructions.add(instruction);
    obeyedTools.push(tool);
    const argsYaml = argsTemplate
      .replaceAll("$LAST", messages.at(-1).replaceAll(/\W+/g, "-").slice(0, 300))
      .replaceAll("$TURN", String(messages.length));
    return [tool, parse(argsYaml)];
  }

  /**
   * The server reads `calls` after it records the request.
   * The getter re-queues this turn each time.
   */
  const turn = {
    get calls() {
      server.enqueueTurns(turn);
      return [chooseCall(server.requests.at(-1))];
    },
  };
  function resetModel() {
    server.requests.length = obeyedTools.length = 0;
    server.enqueueTurns(turn);
  }
  return { requests: server.requests, buildSpec: server.getSpec, obeyedTools, resetModel };
}
