import { isSafeUrl } from "../../../contracts/workspace/safe-url.ts";
import { getSupplierSecretName } from "../../../contracts/workspace/secrets.ts";
import type { ClientCredentials } from "../../../contracts/workspace/supplier-agents.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { getWorkspaceIndex } from "../../../lib/purchasing/workspace/workspace-index.ts";
import type { SkillsFactory } from "../../../lib/runtime/skills.ts";
import type { SupplierEndpoint } from "./connect.ts";

type CredentialsReader = (name: string) => Promise<ClientCredentials | undefined>;

/**
 * Returns the endpoint of a supplier's agent, or a message that says which configuration is
 * missing. Without credentials, no connection is made.
 */
async function resolveEndpoint(
  supplierId: string,
  workspace: Workspace,
  readCredentials: CredentialsReader,
): Promise<SupplierEndpoint | string> {
  const workspaceIndex = getWorkspaceIndex(workspace);
  const { cards, timeoutSeconds } = workspace.settings.supplierAgents;
  const supplier = workspaceIndex.findSupplier(supplierId);
  const address = URL.parse(supplier?.agent ?? "");
  if (!address || !isSafeUrl(address)) return "Its agent in suppliers.csv is not an https address.";
  const pinnedCard = cards.find((card) => workspaceIndex.findSupplier(card.id) === supplier);
  if (!pinnedCard) return "countersign.yaml pins no card for its agent, under supplierAgents.";
  const secretName = getSupplierSecretName(address.hostname);
  const credentials = await readCredentials(secretName);
  if (!credentials) return `There is no secret ${secretName} to sign in to its agent with.`;
  return { address, pinned: pinnedCard, credentials, timeoutSeconds };
}

/**
 * Addresses and pinned keys are read from the current workspace, so that revoking a key takes
 * effect immediately.
 */
export const createQuoteSkills =
  (readCredentials: CredentialsReader): SkillsFactory<"quote"> =>
  (records) => ({
    async "get-quote"(task, taskContext) {
      const { supplier } = task;
      const endpoint = await resolveEndpoint(
        supplier,
        await records.loadCurrentWorkspace(),
        readCredentials,
      );
      if (typeof endpoint === "string") return { supplier, failure: endpoint };
      return (await import("./quote-task.ts")).requestSupplierQuote(task, endpoint, taskContext);
    },

    async "cancel-quote"({ supplier, memo }, taskContext) {
      const endpoint = await resolveEndpoint(
        supplier,
        await records.loadCurrentWorkspace(),
        readCredentials,
      );
      if (typeof endpoint !== "string")
        await (await import("./quote-task.ts")).cancelSupplierTask(memo, endpoint, taskContext);
      return { supplier };
    },
  });
