// The design document's sections that derive from the agent registry: responsibilities, topology,
// contracts and stores.
import * as z from "zod";
import {
  agentRegistry,
  modelAgentNames,
  toolServers,
} from "../../contracts/agents/agent-registry.ts";
import type { AgentEntry } from "../../contracts/agents/registry-entry.ts";
import { listToolServers } from "../../contracts/governance/registry-spec.ts";
import { stores, type StoreSpec } from "../../contracts/storage/stores.ts";
import type { Settings } from "../../contracts/workspace/workspace.ts";
import {
  escapeMarkdown,
  formatCommaList,
  renderBulletList,
  renderCode,
  renderSection,
  renderTable,
} from "./markdown.ts";

export const AGENTS = Object.entries<AgentEntry>(agentRegistry.agents);

const listAgentTools = ({ skills }: AgentEntry): string[] =>
  Object.values(skills).flatMap(({ tools }) => tools);

const agentsWithWriteTools = AGENTS.filter(([, entry]) =>
  Object.entries(agentRegistry.tools).some(
    ([tool, { access }]) => access === "write" && listAgentTools(entry).includes(tool),
  ),
).map(([name]) => name);

export const renderRationaleSection = (): string =>
  renderSection(
    "Why several agents",
    renderBulletList([
      `**Privilege.** Models read untrusted text only in ${formatCommaList(modelAgentNames)}. Write tools are only in ${formatCommaList(agentsWithWriteTools)}.`,
      "**A second pair of eyes.** The agent that drafts is not the one that judges, challenges or orders.",
      "**Failure stays local.** Each has its own function, role, concurrency, breaker and switch.",
      "**Time.** Suppliers are researched and asked for quotes side by side.",
    ]),
    "`countersign verify --single-agent` tests that choice against one model with the same read tools.",
  );

function formatModelChain(agent: string, { models }: Settings): string {
  const { model, fallback } = models?.[agent] ?? {};
  const ids = [model, fallback].flatMap((spec) => (spec ? escapeMarkdown(spec.id) : []));
  return ["rules", ...ids].join(", then ");
}

export const renderResponsibilitiesSection = (settings: Settings): string =>
  renderSection(
    "Agents and responsibilities",
    renderTable(
      ["Agent", "Responsibility", "Owner", "Works by", "At once"],
      AGENTS.map(([name, { responsibility, owner, concurrency }]) => [
        name,
        responsibility,
        owner,
        formatModelChain(name, settings),
        concurrency,
      ]),
    ),
    renderTable(
      ["MCP server", "Responsibility", "Tools"],
      Object.entries(toolServers).map(([name, { responsibility }]) => [
        name,
        responsibility,
        formatCommaList(
          Object.entries(agentRegistry.tools)
            .filter(([, { server }]) => server === name)
            .map(
              ([tool, { access }]) => renderCode(tool) + (access === "write" ? " (writes)" : ""),
            ),
        ),
      ]),
    ),
  );

export function renderTopologySection({ erp }: Settings): string {
  const lines = [
    `people([people]) <--> ${agentRegistry.lead}`,
    ...AGENTS.flatMap(([name, { edges }]) => [
      ...edges.map((to) => `${name} --> ${to}`),
      ...listToolServers(agentRegistry, name).map(
        (server) => `${name} -- MCP --> ${server}[[${server}]]`,
      ),
    ]),
    `erp --> book[(${erp?.system ?? "order book"})]`,
    "quote -- A2A --> suppliers([supplier agents])",
  ];
  const diagram = ["```mermaid", "flowchart LR", ...lines.map((line) => `  ${line}`), "```"];
  return renderSection(
    "Topology",
    diagram.join("\n"),
    `Only the ${agentRegistry.lead} delegates, and only along these edges.`,
  );
}

function formatSchemaFields(schema: z.core.$ZodType): string {
  if (schema instanceof z.ZodUnion) return schema.options.map(formatSchemaFields).join("; or ");
  return schema instanceof z.ZodObject ? Object.keys(schema.shape).join(", ") : "a value";
}

export const renderContractsSection = (): string =>
  renderSection(
    "Contracts",
    "Each task travels in an envelope with its budget slice, deadline and the person that it is for. Both sides check both schemas, and reject what fails.",
    renderTable(
      ["Agent", "Skill", "Takes", "Gives", "Needs the right to"],
      AGENTS.flatMap(([name, { skills }]) =>
        Object.entries(skills).map(([skill, { version, input, output, right }]) => [
          name,
          `${renderCode(skill)} v${version}`,
          formatSchemaFields(input),
          formatSchemaFields(output),
          right,
        ]),
      ),
    ),
  );

export const renderStoresSection = (): string =>
  renderSection(
    "Stores",
    "IAM lets one role write each store, and writes are conditional. Of the readers, agents and tool servers are named.",
    renderTable(
      ["Store", "Writer", "Also read by", "Key"],
      Object.entries<StoreSpec>(stores).map(([name, { writer, partition, sort }]) => {
        const readers = [...AGENTS, ...Object.entries(toolServers)].filter(
          ([reader, { reads }]) => reader !== writer && (reads as readonly string[]).includes(name),
        );
        return [
          name,
          writer,
          name === "switches" ? "every agent" : formatCommaList(readers.map(([reader]) => reader)),
          formatCommaList(sort ? [partition, sort] : [partition]),
        ];
      }),
    ),
  );
