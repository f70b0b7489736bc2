import type { Finding } from "../../../contracts/purchasing/draft.ts";
import type { Settings } from "../../../contracts/workspace/workspace.ts";

/** The amount that counts as large if no approval rule has a threshold. */
const DEFAULT_LARGE_AMOUNT = 10_000;

/**
 * Scores a draft from 0 to 1: half for `baseNet`,
 * up to the highest approval threshold, and half for `findings`.
 */
export function computeComplexity(
  baseNet: string,
  findings: readonly Finding[],
  { approvals }: Settings,
): number {
  const largeAmount =
    Math.max(0, ...approvals.map(({ above }) => Number(above ?? 0))) || DEFAULT_LARGE_AMOUNT;
  const points =
    50 * Math.min(Number(baseNet) / largeAmount, 1) +
    15 * Math.min(findings.length, 2) +
    20 * Number(findings.some(({ code }) => code === "supplier-new"));
  return points / 100;
}
