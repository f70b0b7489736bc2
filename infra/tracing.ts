import { Aws } from "aws-cdk-lib";
import type { Function } from "aws-cdk-lib/aws-lambda";
import { agentRegistry, toolServers } from "../contracts/agents/agent-registry.ts";
import {
  COLLECTOR_URL_DESCRIPTION,
  isCollectorUrl,
  type TraceExporter,
} from "../contracts/governance/trace.ts";
import { InvalidInputError } from "../contracts/invalid-input.ts";
import { allowActions } from "./grants.ts";
import { grantSecrets } from "./secrets.ts";

/** The secret that holds the HTTP headers that the collector requires, if any. */
const COLLECTOR_SECRET = "collector";

const EXPORTERS_BY_NAME: Record<string, TraceExporter> = {
  logs: "console",
  xray: "xray",
  off: "none",
};

/**
 * Exports the spans of an agent or tool server to the destination in the context value `traces`.
 * Other services have no spans.
 */
export function configureTracing(service: Function): void {
  const name = service.node.id;
  if (!(name in agentRegistry.agents || name in toolServers)) return;

  const traces = String(service.node.tryGetContext("traces") ?? "logs");
  const exporter = isCollectorUrl(traces) ? "otlp" : EXPORTERS_BY_NAME[traces];
  if (typeof exporter !== "string")
    throw new InvalidInputError(
      `The context traces must be logs, xray, off, or ${COLLECTOR_URL_DESCRIPTION}.`,
    );
  service.addEnvironment("OTEL_SERVICE_NAME", name);
  service.addEnvironment("OTEL_TRACES_EXPORTER", exporter);

  if (exporter === "otlp") {
    service.addEnvironment("OTEL_EXPORTER_OTLP_ENDPOINT", traces);
    service.addEnvironment("COLLECTOR_SECRET", COLLECTOR_SECRET);
    grantSecrets(service, COLLECTOR_SECRET);
  }
  if (exporter === "xray") {
    const endpoint = `https://xray.${Aws.REGION}.${Aws.URL_SUFFIX}`;
    service.addEnvironment("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint);
    // X-Ray supports no resource-level permissions for either action.
    allowActions(service, ["xray:PutSpans", "xray:PutTraceSegments"], ["*"]);
  }
}
