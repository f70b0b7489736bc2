import { Stack } from "aws-cdk-lib";
import { Construct } from "constructs";
import {
  type AgentName,
  agentRegistry,
  modelAgentNames,
  type ServerName,
  toolServers,
  workerNames,
} from "../contracts/agents/agent-registry.ts";
import type { AgentEntry, ServerEntry } from "../contracts/agents/registry-entry.ts";
import { assertRegistrySize, listToolServers } from "../contracts/governance/registry-spec.ts";
import {
  getInputPrefix,
  getOutputPrefix,
  getServerVariableName,
} from "../contracts/storage/stores.ts";
import { getModelSecretName } from "../contracts/workspace/secrets.ts";
import type { Placement } from "./network.ts";
import { grantSecrets } from "./secrets.ts";
import { Service } from "./service.ts";
import type { Stores } from "./stores.ts";

/** The indexes of all five official sanctions lists use about 600 MB. */
const SCREENING_MEMORY_MB = 2048;

/**
 * Lets `agent` invoke any model, because the workspace changes without a deployment. The region is
 * a wildcard because an inference profile routes to models in other regions.
 */
function grantModelAccess(agent: Service): void {
  const { partition, account } = Stack.of(agent);
  const resources = [
    ":foundation-model",
    `${account}:inference-profile`,
    `${account}:application-inference-profile`,
  ];
  agent.allowActions(
    ["bedrock:InvokeModel"],
    resources.map((resource) => `arn:${partition}:bedrock:*:${resource}/*`),
  );
  grantSecrets(agent, getModelSecretName("*"));
}

interface AgentsProps {
  stores: Stores;
  /** Applies only to the ERP tool, so no function that reads untrusted text is in the ERP's network. */
  erpPlacement?: Placement;
}

/** Creates a Lambda, a role and reserved concurrency for each registered agent and tool server. */
export class Agents extends Construct {
  readonly functions: Record<AgentName, Service>;
  readonly tools: Record<ServerName, Service>;

  constructor(scope: Construct, id: string, { stores, erpPlacement }: AgentsProps) {
    super(scope, id);
    assertRegistrySize(agentRegistry);

    const createService = (
      name: string,
      directory: string,
      spec: AgentEntry | ServerEntry,
    ): Service => {
      const { timeoutSeconds, concurrency, reads, secrets } = spec;
      const service = new Service(this, name, {
        entry: `${directory}/${name}/handler.ts`,
        timeoutSeconds,
        concurrency,
        memoryMb: reads.includes("lists") ? SCREENING_MEMORY_MB : undefined,
        placement: name === "erp" ? erpPlacement : undefined,
      });
      stores.grantWriter(service, name);
      stores.grantRead(service, ...reads);
      if (secrets) grantSecrets(service, ...secrets);
      return service;
    };
    this.tools = Object.fromEntries(
      Object.entries(toolServers).map(([name, spec]) => [name, createService(name, "tools", spec)]),
    ) as Record<ServerName, Service>;
    this.functions = Object.fromEntries(
      Object.entries(agentRegistry.agents).map(([name, spec]) => [
        name,
        createService(name, "agents", spec),
      ]),
    ) as Record<AgentName, Service>;

    const { orchestrator } = this.functions;

    for (const name of modelAgentNames) grantModelAccess(this.functions[name]);
    for (const name of workerNames) {
      const worker = this.functions[name];
      stores.grantRead(worker, "switches");
      stores.grantObjects(orchestrator, getInputPrefix(name), "s3:PutObject");
      stores.grantObjects(worker, getInputPrefix(name), "s3:GetObject");
      stores.grantObjects(worker, getOutputPrefix(name), "s3:GetObject", "s3:PutObject");
      stores.grantObjects(orchestrator, getOutputPrefix(name), "s3:GetObject");
      for (const server of listToolServers(agentRegistry, name) as ServerName[]) {
        worker.addEnvironment(getServerVariableName(server), this.tools[server].functionName);
        worker.allowActions(["lambda:InvokeFunction"], [this.tools[server].functionArn]);
      }
    }
  }
}
