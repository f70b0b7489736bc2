// A research agent whose misbehaviour is selected by the `supplier` name.
// It uses the real middleware.
import { RefusalError } from "../../lib/governance/refusal-error.ts";
import { createWorkerHandler } from "../../lib/runtime/worker.ts";

export const handler = createWorkerHandler("research", () => ({
  async "check-supplier"({ supplier }, { meter, tools }) {
    const [action, ...args] = supplier.split(" ");
    if (action === "spend") {
      const maxUsage = { tokens: 10_000, microdollars: 50_000 };
      meter.requireBudget(maxUsage);
      meter.chargeUsage(maxUsage)({ tokens: 7000, microdollars: 50_000 });
    }
    if (action === "hand-back") throw new RefusalError("handed-back", "Not for me.");
    if (action === "refer") throw new RefusalError("referred", "Ask them.", { to: args[0] });
    if (action === "hang") await new Promise(() => undefined);
    if (action === "call")
      for (const tool of args) await tools.callTool(tool, {}).catch(() => undefined);
    const fact = { statement: "It is new.", source: "a test", trust: "low" } as const;
    return { supplier, standing: "new", facts: [{ ...fact, at: new Date().toISOString() }] };
  },
}));
