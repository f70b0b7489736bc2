// The `models` section of countersign.yaml.
import * as z from "zod";
import { createTextSchema } from "../values.ts";
import { isSafeUrl } from "./safe-url.ts";

/** Rejects a query string too, because it could contain an API key. */
function isSafeBaseUrl(address: string): boolean {
  const url = URL.parse(address);
  return url !== null && isSafeUrl(url) && !url.search;
}

const Price = z.number().nonnegative("can't be negative");

export const ModelSpec = z
  .strictObject({
    provider: z.enum(["bedrock", "openai-compatible"]).default("bedrock"),
    id: createTextSchema(500),
    /** For Bedrock, this defaults to the endpoint of the stack's region. */
    url: createTextSchema(500)
      .refine(
        isSafeBaseUrl,
        "must be an https address, or http on this machine, with no password or query",
      )
      .optional(),
    /** US dollars per million tokens, which equals microdollars per token. Spend limits use it. */
    price: z.strictObject({ input: Price, output: Price }),
  })
  .refine(({ provider, url }) => provider === "bedrock" || url, {
    path: ["url"],
    message: "is missing",
  });
export type ModelSpec = z.infer<typeof ModelSpec>;

/** Returns the name of a model's circuit breaker, which also keys its compliance profile. */
export const getModelCircuit = ({ id, url }: ModelSpec): string =>
  `model:${id}${url ? `@${new URL(url).host}` : ""}`.slice(0, 200);

/** An agent's system prompt. The record of each model call includes `version`. */
export const Prompt = z.strictObject({
  version: createTextSchema(40),
  text: createTextSchema(4000),
});
export type Prompt = z.infer<typeof Prompt>;

export const AgentModels = z.strictObject({
  model: ModelSpec,
  fallback: ModelSpec.optional(),
  /** Overrides the agent's built-in prompt. */
  prompt: Prompt.optional(),
});
export type AgentModels = z.infer<typeof AgentModels>;

/** The content of a model server's secret. */
export const ModelKey = z.object({ apiKey: z.string().min(1) });
