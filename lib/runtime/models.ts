// Connects the model layer to the stores. Only handlers of agents that may use a model import it.
import type { WorkerName } from "../../contracts/agents/agent-registry.ts";
import { getOutputPrefix } from "../../contracts/storage/stores.ts";
import { ModelKey, type ModelSpec } from "../../contracts/workspace/models.ts";
import { getModelSecretName } from "../../contracts/workspace/secrets.ts";
import { createModelFactory } from "../models/model.ts";
import type { ModelFactory } from "../models/types.ts";
import { readCachedCall, writeCachedCall } from "../stores/call-cache.ts";
import { putBlob } from "../stores/objects.ts";
import { readSecret } from "../stores/secrets.ts";
import { logger, metrics } from "./observability.ts";
import { type SpanSpec, withSpan } from "./spans.ts";

const buildChatSpan = ({ provider, id }: ModelSpec): SpanSpec => ({
  name: `chat ${id}`,
  kind: "client",
  attributes: {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": provider === "bedrock" ? "aws.bedrock" : provider,
    "gen_ai.request.model": id,
  },
});

/** Creates the model factory of `agent`, with API keys, call records, tracing and caching. */
export const createAgentModelFactory = (agent: WorkerName): ModelFactory =>
  createModelFactory(agent, {
    getApiKey: async (host) => (await readSecret(getModelSecretName(host), ModelKey))?.apiKey,
    async recordCall(call) {
      const key = await putBlob(
        `${getOutputPrefix(agent)}models/${call.job}/`,
        JSON.stringify(call),
      );
      metrics.addMetric(call.fault ? "modelFault" : "modelCall", "Count", 1);
      // `call.fault` may quote users' text, so it is stored in the record and not logged.
      if (call.fault)
        logger.warn("A model call returned no usable response", { model: call.model, record: key });
    },
    traceCall: (spec, call) =>
      withSpan(undefined, buildChatSpan(spec), async ({ attributes }) => {
        const reply = await call();
        attributes["gen_ai.usage.input_tokens"] = reply.usage.inputTokens;
        attributes["gen_ai.usage.output_tokens"] = reply.usage.outputTokens;
        return reply;
      }),
    answerCache: {
      get: (job, inquiry) => readCachedCall(agent, job, inquiry),
      set: (job, inquiry, answer) => writeCachedCall(agent, job, inquiry, answer),
    },
  });
