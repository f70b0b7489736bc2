import { computeDigest } from "../../../contracts/digest.ts";
import type { Settings } from "../../../contracts/workspace/workspace.ts";

/**
 * Maps the digest of each model and prompt pair to its agent. Neither removing a model nor changing
 * its price creates a new pair.
 */
export const mapModelPromptPairs = ({ models = {} }: Settings): Map<string, string> =>
  new Map(
    Object.entries(models).flatMap(([agent, { model, fallback, prompt }]) =>
      [model, fallback].flatMap((spec, rank) =>
        spec
          ? [[computeDigest({ ...spec, price: undefined, agent, rank, prompt }), agent] as const]
          : [],
      ),
    ),
  );
