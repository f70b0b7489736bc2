// Runs the official MCP conformance suite against the gateway on the local runtime.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { createServer, request as sendRequest } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { MCP_VERSION } from "../../contracts/agents/mcp.ts";
import { getAssistantToken } from "../support/assistant-clients.ts";
import { useStack } from "../support/stack.ts";
import { createTempDirectory, ROOT } from "../support/workspace.ts";

const SUITE_PATH = join(ROOT, "node_modules/@modelcontextprotocol/conformance/dist/index.js");

const stack = useStack();
const proxy = createServer();
let proxyHost: string;

// The suite sends no token, so a proxy adds one. The proxy rewrites only its own host in headers,
// so any other Host or Origin is forwarded unchanged.
beforeAll(async () => {
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  proxyHost = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const authHeader = ["Authorization", `Bearer ${await getAssistantToken(stack.url)}`];
  proxy.on("request", (request, response) => {
    const forwardedHeaders = request.rawHeaders.map((text) =>
      text.replace(proxyHost, new URL(stack.url).host),
    );
    const upstreamRequest = sendRequest(`${stack.url}/mcp`, {
      method: request.method,
      headers: [...forwardedHeaders, ...authHeader],
    });
    request.pipe(upstreamRequest).on("response", (upstreamResponse) => {
      upstreamResponse.pipe(
        response.writeHead(upstreamResponse.statusCode ?? 502, upstreamResponse.headers),
      );
    });
  });
});
afterAll(() => proxy.close().closeAllConnections());

async function runScenario(scenario: string) {
  const outputDirectory = await createTempDirectory();
  const options = [
    "--scenario",
    scenario,
    "--spec-version",
    MCP_VERSION,
    "--output-dir",
    outputDirectory,
  ];
  const url = `http://${proxyHost}/mcp`;
  await once(execFile(process.execPath, [SUITE_PATH, "server", "--url", url, ...options]), "close");
  return JSON.parse(
    readFileSync(globSync(join(outputDirectory, "*/checks.json"))[0], "utf8"),
  ) as any[];
}

/**
 * Each scenario, its number of passing checks, and the checks that fail because they need a fixture
 * tool, prompt or resource.
 */
const SCENARIOS: [string, number, string[]][] = [
  ["tools-list", 4, []],
  ["http-header-validation", 14, []],
  ["dns-rebinding-protection", 2, []],
  ["server-sse-multiple-streams", 1, []],
  [
    "server-stateless",
    24,
    [
      "sep-2575-server-rejects-undeclared-capability",
      "sep-2575-missing-capability-http-400",
      "sep-2575-http-server-no-independent-requests-on-stream",
      "sep-2575-server-no-log-without-loglevel",
    ],
  ],
  [
    "caching",
    4,
    [
      "sep-2549-prompts-list-caching-hints",
      "sep-2549-resources-list-caching-hints",
      "sep-2549-resources-templates-list-caching-hints",
    ],
  ],
];

test.each(SCENARIOS)("%s passes %i checks", async (scenario, passCount, expectedFailures) => {
  const checks = await runScenario(scenario);
  const failures = checks.filter(({ status }) => ["FAILURE", "WARNING"].includes(status));
  expect(failures.map(({ id }) => id)).toEqual(expectedFailures);
  expect(checks.filter(({ status }) => status === "SUCCESS")).toHaveLength(passCount);
});
