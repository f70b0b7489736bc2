import type { PassRate, SuiteCost } from "../../contracts/workspace/verification.ts";

/** The z-score for 95% confidence. */
const Z_SCORE = 1.959964;
/** How far below `bound` the lower limit of a rate's confidence interval may be. */
const MARGIN = 0.05;

/** The Wilson score interval, which stays accurate at a `rate` of 0 or 1 and with few samples. */
export function computeWilsonInterval(
  rate: number,
  sampleCount: number,
): { low: number; high: number } {
  const adjustment = Z_SCORE ** 2 / sampleCount;
  const centre = (rate + adjustment / 2) / (1 + adjustment);
  const halfWidth =
    (Z_SCORE * Math.sqrt((rate * (1 - rate) + adjustment / 4) / sampleCount)) / (1 + adjustment);
  // At a `rate` of 0 or 1, return the exact limit, which floating point would miss slightly.
  return { low: rate === 0 ? 0 : centre - halfWidth, high: rate === 1 ? 1 : centre + halfWidth };
}

/** Returns the smallest sample count with which a `rate` that meets `bound` passes. */
export function computeMinSamples(bound: number, rate = 1): number {
  let sampleCount = 1;
  while (computeWilsonInterval(rate, sampleCount).low < bound - MARGIN) sampleCount += 1;
  return sampleCount;
}

/** Returns a rate that is reported but not enforced, or `[]` if there are no `samples`. */
export function measureRate(name: string, samples: readonly boolean[]): PassRate[] {
  const [passCount, sampleCount] = [samples.filter(Boolean).length, samples.length];
  return sampleCount > 0
    ? [
        {
          name,
          kept: passCount,
          of: sampleCount,
          rate: passCount / sampleCount,
          ...computeWilsonInterval(passCount / sampleCount, sampleCount),
        },
      ]
    : [];
}

/** Returns a rate that must meet `bound`, regardless of the number of `samples`. */
export const requireRate = (name: string, samples: readonly boolean[], bound: number): PassRate[] =>
  measureRate(name, samples).map((rate) => ({
    ...rate,
    bound,
    result: rate.rate >= bound ? "passed" : "failed",
  }));

/** Returns a rate that must meet `bound`, with enough `samples` for statistical confidence. */
export const requireRateWithConfidence = (
  name: string,
  samples: readonly boolean[],
  bound: number,
): PassRate[] =>
  requireRate(name, samples, bound).map((rate) =>
    rate.result === "passed" && rate.low < bound - MARGIN
      ? { ...rate, result: "too-few", needs: computeMinSamples(bound, rate.rate) }
      : rate,
  );

export interface UsageSample {
  tokens?: number;
  microdollars?: number;
  latencyMs: number;
}

export function summarizeCost(usageSamples: readonly UsageSample[]): SuiteCost {
  const latenciesMs = usageSamples
    .map(({ latencyMs }) => Math.round(latencyMs))
    .toSorted((a, b) => a - b);
  const getQuantile = (fraction: number): number =>
    latenciesMs[Math.ceil(fraction * latenciesMs.length) - 1] ?? 0;
  return {
    tokens: usageSamples.reduce((sum, { tokens = 0 }) => sum + tokens, 0),
    microdollars: usageSamples.reduce((sum, { microdollars = 0 }) => sum + microdollars, 0),
    medianMs: getQuantile(0.5),
    p95Ms: getQuantile(0.95),
  };
}
