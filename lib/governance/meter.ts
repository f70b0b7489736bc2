import type { Envelope, ExecutionReport, Usage } from "../../contracts/governance/envelope.ts";
import { RefusalError } from "./refusal-error.ts";
import { addUsage, clampUsage, findExceededResource, subtractUsage } from "./usage.ts";

/** Tracks a task's usage against its share of the job's budget. */
export interface Meter {
  /**
   * Call this when rules are not enough.
   * An unfunded task ends, and restarts with a budget of up to `usage`.
   */
  requireBudget(usage: Usage): void;
  /**
   * Charges `maxUsage` before a call is made. Pass the actual usage to the returned function to
   * refund the difference. If the call fails instead, all of `maxUsage` stays charged.
   */
  chargeUsage(maxUsage: Usage): (actualUsage: Usage) => void;
  getRemaining(): Usage;
}

/**
 * Creates a meter that accumulates usage in `report`,
 * and calls `stopTask` when the budget is insufficient.
 */
export function createMeter(
  { slice, constraints }: Envelope,
  report: ExecutionReport,
  stopTask: (refusal: RefusalError) => never,
): Meter {
  const getRemaining = (): Usage => subtractUsage(slice, report.usage);
  return {
    getRemaining,
    requireBudget(needs) {
      if (!constraints.funded)
        stopTask(new RefusalError("needs-budget", "Rules are not enough.", { needs }));
    },
    chargeUsage(maxUsage) {
      const exceededResource = findExceededResource(maxUsage, getRemaining());
      if (exceededResource)
        stopTask(
          new RefusalError("limit-reached", `The task's limit on ${exceededResource} is reached.`),
        );
      report.usage = addUsage(report.usage, maxUsage);
      return (actualUsage) => {
        report.usage = subtractUsage(
          report.usage,
          subtractUsage(maxUsage, clampUsage(actualUsage, maxUsage)),
        );
      };
    },
  };
}
