// Checks the ERP through the stack's own ERP tool, which may be the only client that can reach it.
import { agentRegistry } from "../../contracts/agents/agent-registry.ts";
import { ErpResponse, type SupplierLookup } from "../../contracts/purchasing/order.ts";
import { getErpSecretName } from "../../contracts/workspace/secrets.ts";
import type { Workspace } from "../../contracts/workspace/workspace.ts";
import type { CurrentContext } from "../../lib/purchasing/request/selectors.ts";
import { callTool } from "../../lib/runtime/mcp-client.ts";
import type { Deployment } from "./deployment.ts";
import {
  type Finding,
  reportFailure,
  reportPass,
  reportWarning,
  summarizeNames,
} from "./finding.ts";

/** Large enough to reveal a mismatch in supplier names, and small enough not to load the ERP. */
const SUPPLIER_SAMPLE_SIZE = 10;

/** Returns the approved or preferred suppliers that have the most catalogue prices. */
function selectMainSuppliers({ suppliers, catalogue }: Workspace): SupplierLookup[] {
  const pricesBySupplier = Map.groupBy(catalogue, ({ supplier }) => supplier);
  const countPrices = (id: string): number => pricesBySupplier.get(id)?.length ?? 0;
  return suppliers
    .filter(({ status }) => status === "approved" || status === "preferred")
    .toSorted((a, b) => countPrices(b.id) - countPrices(a.id))
    .slice(0, SUPPLIER_SAMPLE_SIZE)
    .map(({ id, name }) => ({ supplier: id, supplierName: name }));
}

async function findSupplierInErp(lookup: SupplierLookup): Promise<ErpResponse> {
  const signal = AbortSignal.timeout(agentRegistry.tools.find_supplier.timeoutSeconds * 1000);
  return ErpResponse.parse(
    await callTool("erp", "find_supplier", lookup, { signal, traceparent: "" }),
  );
}

export async function checkErp(
  { workspace }: CurrentContext,
  { secretsPrefix }: Deployment,
): Promise<Finding[]> {
  const { erp } = workspace.settings;
  if (!erp) return [reportPass("No ERP is named, so orders go in countersign's own order book.")];
  const { hostname } = new URL(erp.url);
  const suppliers = selectMainSuppliers(workspace);
  if (suppliers.length === 0)
    return [
      reportFailure(
        "There is no approved supplier to look up in the ERP.",
        "Run countersign import.",
      ),
    ];

  const connectionAdvice = `Check erp in countersign.yaml, the secret ${secretsPrefix}${getErpSecretName(hostname)}, and that the stack's erp function can reach ${hostname}.`;
  const refusals = new Map<string, string>();
  for (const lookup of suppliers) {
    const { held: holdReason, refused: refusalReason } = await findSupplierInErp(lookup).catch(
      ({ message }: Error): ErpResponse => ({
        held: message,
      }),
    );
    if (holdReason)
      return [reportFailure(`The ERP can't be used: ${holdReason}`, connectionAdvice)];
    if (refusalReason) refusals.set(lookup.supplier, refusalReason);
  }
  if (refusals.size === 0)
    return [reportPass(`${hostname} answers, and has each supplier tried: ${suppliers.length}.`)];
  return [
    (refusals.size === suppliers.length ? reportFailure : reportWarning)(
      `The ERP would take no order for ${summarizeNames(refusals.keys())}: ${[...refusals.values()][0]}`,
      "Add them there, or give its names for them under erp.suppliers in countersign.yaml.",
    ),
  ];
}
