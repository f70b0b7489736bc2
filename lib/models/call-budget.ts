// Reserves the maximum cost of a model call, and then settles its actual cost.
import type { Usage } from "../../contracts/governance/envelope.ts";
import type { ModelSpec } from "../../contracts/workspace/models.ts";
import type { Meter } from "../governance/meter.ts";

/** Headroom for what a server adds to a prompt, such as tool-calling instructions. */
const PREAMBLE_TOKENS = 600;
/** Reasoning counts as output. A call with fewer than `min` output tokens is not worth making. */
const OUTPUT_TOKENS = { max: 4000, min: 300 };

export interface ReportedUsage {
  inputTokens?: number;
  outputTokens?: number;
}

export interface CallBudget {
  maxOutputTokens: number;
  /** Charges the actual usage, or the full reservation if the server reported none. */
  settleUsage(reportedUsage?: ReportedUsage): Usage;
  /** Releases the full reservation, for a call that the server rejected. */
  releaseReservation(): Usage;
}

/**
 * Returns a function that reserves the budget for each call of one conversation, before the call,
 * from the size of its input in bytes.
 */
export function createCallBudgetAllocator(
  meter: Meter,
  { price }: ModelSpec,
): (bytes: number) => CallBudget {
  const computeUsage = (inputTokens: number, outputTokens: number): Usage => ({
    tokens: inputTokens + outputTokens,
    microdollars: Math.ceil(inputTokens * price.input + outputTokens * price.output),
  });
  /** The size of the conversation so far, with the token count that the server reported. */
  let conversationSize = { bytes: 0, tokens: PREAMBLE_TOKENS };

  return (bytes) => {
    // No tokenizer produces more than one token per byte.
    const maxInputTokens = conversationSize.tokens + bytes - conversationSize.bytes;
    const { tokens = 0, microdollars = 0 } = meter.getRemaining();
    const affordableTokens = price.output
      ? (microdollars - maxInputTokens * price.input) / price.output
      : Infinity;
    const availableTokens = Math.floor(
      Math.min(OUTPUT_TOKENS.max, tokens - maxInputTokens, affordableTokens),
    );
    const maxOutputTokens = Math.max(availableTokens, OUTPUT_TOKENS.min);
    const maxUsage = computeUsage(maxInputTokens, maxOutputTokens);
    const settleCharge = meter.chargeUsage(maxUsage);
    const finalizeUsage = (actualUsage: Usage): Usage => {
      settleCharge(actualUsage);
      return actualUsage;
    };
    return {
      maxOutputTokens,
      releaseReservation: () => finalizeUsage({}),
      settleUsage({ inputTokens, outputTokens = 0 } = {}) {
        if (!inputTokens) return finalizeUsage(maxUsage);
        conversationSize = { bytes, tokens: inputTokens + outputTokens };
        return finalizeUsage(computeUsage(inputTokens, outputTokens));
      },
    };
  };
}
