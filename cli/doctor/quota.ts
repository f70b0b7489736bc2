// Compares Bedrock's quotas with the agents' peak demand on each model.
import {
  paginateListServiceQuotas,
  type ServiceQuota,
  ServiceQuotasClient,
} from "@aws-sdk/client-service-quotas";
import { agentRegistry, type WorkerName } from "../../contracts/agents/agent-registry.ts";
import type { Usage } from "../../contracts/governance/envelope.ts";
import type { CurrentContext } from "../../lib/purchasing/request/selectors.ts";
import { describeBedrockModel } from "./bedrock.ts";
import { CLIENT_SETTINGS, type Deployment } from "./deployment.ts";
import {
  type Finding,
  reportFailure,
  reportNotRun,
  reportPass,
  reportWarning,
  withDefaultPass,
} from "./finding.ts";
import { listModelUses, type ModelUse, NO_MODEL_MESSAGE } from "./models.ts";

/** The peak per minute, assuming that every instance of each agent spends one whole task budget. */
function computePeakUsage(agents: WorkerName[]): { tokens: number; requests: number } {
  const peak = { tokens: 0, requests: 0 };
  for (const agent of agents) {
    const { concurrency, maxTaskUsage }: { concurrency: number; maxTaskUsage: Usage } =
      agentRegistry.agents[agent];
    peak.tokens += concurrency * (maxTaskUsage.tokens ?? 0);
    peak.requests += concurrency * (1 + (maxTaskUsage.toolCalls ?? 0));
  }
  return peak;
}

async function listBedrockQuotas(): Promise<ServiceQuota[]> {
  const client = new ServiceQuotasClient({ ...CLIENT_SETTINGS, maxAttempts: 8 });
  const pages = paginateListServiceQuotas({ client, pageSize: 100 }, { ServiceCode: "bedrock" });
  return (await Array.fromAsync(pages)).flatMap(({ Quotas = [] }) => Quotas);
}

/** Only its name links a quota to its model, and names vary in case and in a trailing "V1". */
const normalizeQuotaName = (name = ""): string => name.toLowerCase().replace(/ v1$/, "");

const formatCount = (count: number): string => count.toLocaleString("en");

async function checkModelQuotas(
  use: ModelUse,
  quotas: ServiceQuota[],
  region: string,
): Promise<Finding[]> {
  const { id } = use.spec;
  const model = await describeBedrockModel(id, region);
  if (!model) return [reportNotRun(`Not run for ${id}, which Bedrock does not have.`)];
  return Object.entries(computePeakUsage(use.agents)).map(([unit, peak]) => {
    const name = `${model.routing} model inference ${unit} per minute for ${model.title}`;
    const { Value, QuotaCode } =
      quotas.find((quota) => normalizeQuotaName(quota.QuotaName) === normalizeQuotaName(name)) ??
      {};
    if (Value === undefined)
      return reportWarning(
        `No quota is called "${name}".`,
        `See in Service Quotas that ${id} is allowed ${formatCount(peak)} ${unit} a minute.`,
      );
    const message = `${id} is allowed ${formatCount(Value)} ${unit} a minute, and the peak is ${formatCount(peak)}.`;
    if (Value >= peak) return reportPass(message);
    return reportFailure(
      message,
      `Ask for more of Bedrock's quota ${QuotaCode} in Service Quotas in ${region}, or give the model to fewer agents.`,
    );
  });
}

export async function checkQuotas(
  { workspace }: CurrentContext,
  { region }: Deployment,
): Promise<Finding[]> {
  const uses = listModelUses(workspace.settings);
  const quotas = uses.some(({ spec }) => !spec.url) ? await listBedrockQuotas() : [];
  const findings = uses.map(async (use) => {
    if (!use.spec.url) return checkModelQuotas(use, quotas, region);
    const { tokens, requests } = computePeakUsage(use.agents);
    return reportWarning(
      `The quota for ${use.spec.id} can't be read from here.`,
      `See that it allows ${formatCount(tokens)} tokens and ${formatCount(requests)} requests a minute.`,
    );
  });
  return withDefaultPass((await Promise.all(findings)).flat(), NO_MODEL_MESSAGE);
}
