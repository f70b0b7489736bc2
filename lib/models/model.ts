// The only interface through which an agent calls a model.
// No SDK is loaded until a funded task makes a call.
import { type AgentName, agentRegistry } from "../../contracts/agents/agent-registry.ts";
import { computeDigest } from "../../contracts/digest.ts";
import type { Usage } from "../../contracts/governance/envelope.ts";
import { getModelCircuit, type ModelSpec } from "../../contracts/workspace/models.ts";
import type { Model, ModelFactory, ModelPorts, ModelQuery } from "./types.ts";
import { isWithinDataLimit } from "./untrusted-data.ts";

/** The rest of a task's time is reserved for its rules and for returning the result. */
const MODEL_TIME_RATIO = 0.8;
/**
 * With a shorter timeout, a model's breaker would count a failure although the
 * model had no time to respond.
 */
const MIN_TIMEOUT_MS = 1000;

/** A free model needs no money, so its jobs never queue for the daily spend limit. */
function computeRequiredBudget(agent: AgentName, specs: readonly ModelSpec[]): Usage {
  const { maxTaskUsage }: { maxTaskUsage: Usage } = agentRegistry.agents[agent];
  const maxPrice = Math.max(...specs.flatMap(({ price }) => [price.input, price.output]));
  return { ...maxTaskUsage, microdollars: Math.ceil((maxTaskUsage.tokens ?? 0) * maxPrice) };
}

const buildCacheKey = ({ task, data, seat = 0 }: ModelQuery<unknown>): string =>
  `answer-${computeDigest([task, data, seat])}`;

/** Creates the model factory for `agent`, with fallback, answer caching and budget checks. */
export const createModelFactory =
  (agent: AgentName, ports: ModelPorts): ModelFactory =>
  (task, { settings }, defaultPrompt) => {
    const modelSettings = settings.models?.[agent];
    if (!modelSettings) return undefined;
    const { model, fallback, prompt = defaultPrompt } = modelSettings;
    const { job, openBreakers, slice } = task.envelope;
    const deadline = Date.now() + (slice.milliseconds ?? 0) * MODEL_TIME_RATIO;
    /** A model that fails is removed, and is not called again in this task. */
    const availableSpecs = new Set(
      [model, fallback]
        .filter((spec) => spec !== undefined)
        .filter((spec) => !openBreakers.includes(getModelCircuit(spec))),
    );

    const getCachedAnswer: Model["getCachedAnswer"] = async (query) =>
      query.tools
        ? undefined
        : query.answer.safeParse(await ports.answerCache.get(job, buildCacheKey(query))).data;

    const askModel: Model["ask"] = async (query) => {
      if (!isWithinDataLimit(query.data)) return undefined;
      const cachedAnswer = await getCachedAnswer(query);
      if (cachedAnswer !== undefined || availableSpecs.size === 0) return cachedAnswer;
      const orderedSpecs =
        (query.seat ?? 0) % 2 === 0 ? [...availableSpecs] : [...availableSpecs].toReversed();
      task.meter.requireBudget(computeRequiredBudget(agent, orderedSpecs));
      const { runConversation } = await import("./conversation.ts");

      for (const spec of orderedSpecs) {
        const milliseconds = Math.floor((deadline - Date.now()) / availableSpecs.size);
        if (milliseconds < MIN_TIMEOUT_MS) break;
        const options = { spec, circuit: getModelCircuit(spec), prompt, milliseconds };
        const submission = await runConversation(query, options, task, ports);
        if (submission === undefined) {
          availableSpecs.delete(spec);
          continue;
        }
        if (!query.tools) await ports.answerCache.set(job, buildCacheKey(query), submission);
        return query.answer.parse(submission);
      }
      return undefined;
    };
    return { ask: askModel, getCachedAnswer };
  };
