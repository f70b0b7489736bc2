// The order agent's skills: verifies each change against the inbox, then calls the ERP.
import type { JobInput } from "../../../contracts/job/inputs.ts";
import { FINDING_SEVERITY } from "../../../contracts/purchasing/draft.ts";
import { ErpResponse, type NewOrder, type OrderTask } from "../../../contracts/purchasing/order.ts";
import { RefusalError } from "../../../lib/governance/refusal-error.ts";
import type { ToolArguments, Toolbox } from "../../../lib/governance/toolbox.ts";
import { screenSupplier } from "../../../lib/purchasing/supplier/suppliers.ts";
import type { SkillsFactory, WorkerStores } from "../../../lib/runtime/skills.ts";
import { requireOrderAuthorization, requireReceipt, requireWithdrawal } from "./authorization.ts";
import { requireSigners } from "./signers.ts";

/** The order agent is the only worker that reads a job's inbox. */
interface OrderStores extends WorkerStores {
  readInbox(jobId: string): Promise<JobInput[]>;
}

/** Verifies the signatures, screens the supplier again, and returns the order to send to the ERP. */
async function buildVerifiedOrder(
  task: OrderTask,
  jobId: string,
  stores: OrderStores,
): Promise<NewOrder> {
  const { draft, seal, neededBy } = task;
  const [inbox, workspace] = await Promise.all([
    stores.readInbox(jobId),
    stores.loadWorkspaceWithLists(),
  ]);
  const authorization = requireOrderAuthorization(task, inbox);
  await requireSigners(task, inbox, workspace, stores);
  const isWaived = seal.possibleHits.includes(draft.supplier);
  const blockingFinding = screenSupplier(draft, workspace).find(
    ({ code }) =>
      FINDING_SEVERITY[code] === "block" || (code === "sanctions-possible" && !isWaived),
  );
  if (blockingFinding) throw new RefusalError("declined", blockingFinding.message);
  return { request: jobId, revision: seal.revision, draft, neededBy, ...authorization };
}

/** Returns the ERP's acceptance or refusal. Any other response throws, which holds the job. */
async function callErpTool(
  tools: Toolbox,
  tool: string,
  args: ToolArguments,
): Promise<Omit<ErpResponse, "held">> {
  const { held: holdReason, ...response } = ErpResponse.parse(await tools.callTool(tool, args));
  if (holdReason) throw new RefusalError("turned-down", holdReason);
  return response;
}

export const createOrderSkills: SkillsFactory<"order", OrderStores> = (stores) => ({
  async "find-supplier"(task, { tools }) {
    const { refused } = await callErpTool(tools, "find_supplier", task);
    return { supplier: task.supplier, refused };
  },

  async "place-order"(task, { envelope: { job }, tools }) {
    const response = await callErpTool(
      tools,
      "create_order",
      await buildVerifiedOrder(task, job, stores),
    );
    if (response.refused || !response.order)
      throw new RefusalError("turned-down", `The ERP answered: ${response.refused}`);
    return response.order;
  },

  async "amend-order"(task, { envelope: { job }, tools }) {
    const { supplier, currency } = task.draft;
    const response = await callErpTool(
      tools,
      "amend_order",
      await buildVerifiedOrder(task, job, stores),
    );
    return { supplier, currency, ...response };
  },

  async "withdraw-order"(task, { envelope: { job }, tools }) {
    requireWithdrawal(task, await stores.readInbox(job));
    const { supplier, currency } = task;
    const response = await callErpTool(tools, "cancel_order", { request: job, supplier, currency });
    return { supplier, currency, ...response };
  },

  async "close-order"(task, { envelope: { job }, tools }) {
    requireReceipt(task, await stores.readInbox(job));
    const { supplier, currency } = task;
    const response = await callErpTool(tools, "close_order", { request: job, ...task });
    return { supplier, currency, ...response };
  },
});
