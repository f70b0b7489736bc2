// Checks that each model that the workspace names is available.
import * as z from "zod";
import { modelAgentNames, type WorkerName } from "../../contracts/agents/agent-registry.ts";
import { ModelKey, type ModelSpec } from "../../contracts/workspace/models.ts";
import { getModelSecretName } from "../../contracts/workspace/secrets.ts";
import type { Settings } from "../../contracts/workspace/workspace.ts";
import type { CurrentContext } from "../../lib/purchasing/request/selectors.ts";
import { readSecret } from "../../lib/stores/secrets.ts";
import { describeBedrockModel } from "./bedrock.ts";
import { type Deployment, TIMEOUT_MS } from "./deployment.ts";
import {
  type Finding,
  reportFailure,
  reportNotRun,
  reportPass,
  reportWarning,
  withDefaultPass,
} from "./finding.ts";

export const NO_MODEL_MESSAGE = "No model is named, so the agents go by their rules alone.";

export interface ModelUse {
  spec: ModelSpec;
  /** The agents that use it as their primary model or as their fallback. */
  agents: WorkerName[];
}

/** Returns each distinct model in the settings, by `id` and `url`, with the agents that use it. */
export function listModelUses({ models = {} }: Settings): ModelUse[] {
  const uses = new Map<string, ModelUse>();
  for (const agent of modelAgentNames) {
    for (const spec of [models[agent]?.model, models[agent]?.fallback]) {
      if (!spec) continue;
      const key = `${spec.id} ${spec.url}`;
      uses.set(key, { spec, agents: [...new Set(uses.get(key)?.agents).add(agent)] });
    }
  }
  return [...uses.values()];
}

async function checkBedrockModel(id: string, region: string): Promise<Finding> {
  const model = await describeBedrockModel(id, region);
  const advice = `Take an id from aws bedrock list-inference-profiles --region ${region}`;
  if (!model) return reportFailure(`Bedrock in ${region} has no model ${id}.`, advice);
  if (model.needsProfile)
    return reportFailure(`${id} runs only through an inference profile.`, advice);
  if (model.missingAccess.length === 0) return reportPass(`This account may use ${id}.`);
  return reportFailure(
    `This account may not use ${id} in ${region}. It lacks: ${model.missingAccess.join(", ")}.`,
    "As an administrator, open the model in Bedrock's playground, complete any form, and send it one message.",
  );
}

const ModelListResponse = z.object({ data: z.array(z.object({ id: z.string() })) });

async function checkOpenAiCompatibleModel(
  id: string,
  url: string,
  secretsPrefix: string,
): Promise<Finding> {
  const { hostname } = new URL(url);
  const key = await readSecret(getModelSecretName(hostname), ModelKey);
  const response = await fetch(`${url.replace(/\/+$/, "")}/models`, {
    headers: key ? { Authorization: `Bearer ${key.apiKey}` } : {},
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => undefined);
  const advice = "Check its id and url under models in countersign.yaml.";
  if (!response || response.status >= 500)
    return reportFailure(`${hostname} did not answer for ${id}.`, advice);
  if (response.status === 401 || response.status === 403)
    return reportFailure(
      `${hostname} refuses the key for ${id}.`,
      `Store one as {"apiKey": "…"} in the secret ${secretsPrefix}${getModelSecretName(hostname)}.`,
    );
  const servedModels = ModelListResponse.safeParse(await response.json().catch(() => undefined))
    .data?.data;
  if (!servedModels)
    return reportWarning(`${hostname} lists no models, so ${id} is unconfirmed.`, advice);
  return servedModels.some((model) => model.id === id)
    ? reportPass(`${hostname} serves ${id}.`)
    : reportFailure(`${hostname} has no model ${id}.`, advice);
}

export async function checkModels(
  { workspace }: CurrentContext,
  stack: Deployment,
): Promise<Finding[]> {
  const findings = listModelUses(workspace.settings).map(
    async ({ spec: { provider, id, url } }) => {
      if (!url) return checkBedrockModel(id, stack.region);
      if (provider === "openai-compatible")
        return checkOpenAiCompatibleModel(id, url, stack.secretsPrefix);
      return reportNotRun(
        `Not run for ${id}: Bedrock at an address of its own answers only prompts.`,
      );
    },
  );
  return withDefaultPass(await Promise.all(findings), NO_MODEL_MESSAGE);
}
