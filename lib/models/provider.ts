import type { LanguageModel } from "ai";
import type { ModelSpec } from "../../contracts/workspace/models.ts";
import type { ModelPorts } from "./types.ts";

/** Creates the AI SDK client for a model. Only that model's provider package is loaded. */
export async function createModelClient(
  { provider, id, url }: ModelSpec,
  ports: Pick<ModelPorts, "getApiKey">,
): Promise<LanguageModel> {
  const apiKey = url && (await ports.getApiKey(new URL(url).hostname));
  if (provider === "bedrock") {
    // Without `apiKey`, the client signs requests with the function's role, whose credentials
    // Lambda puts in the environment.
    const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
    return createAmazonBedrock({ baseURL: url, apiKey })(id);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ name: provider, baseURL: url as string, apiKey })(id);
}
