import type * as z from "zod";
import type { ErpSettings } from "../../../contracts/workspace/erp.ts";
import { getErpSecretName } from "../../../contracts/workspace/secrets.ts";
import {
  type ErpClient,
  type ErpClientFactory,
  ErpRefusalError,
  ManualActionRequiredError,
} from "./adapter.ts";

export type SecretReader = <T>(name: string, schema: z.ZodType<T>) => Promise<T | undefined>;

/** Adapters are imported lazily, so that a company loads only the one that it uses. */
const ADAPTER_LOADERS: Record<
  ErpSettings["system"],
  () => Promise<{ createErpClient: ErpClientFactory }>
> = {
  tryton: () => import("./adapters/tryton.ts"),
  erpnext: () => import("./adapters/erpnext.ts"),
  odoo: () => import("./adapters/odoo.ts"),
  mcp: () => import("./adapters/mcp.ts"),
};

/** Connects to the ERP at `settings.url`, with the credentials stored for that host. */
export async function connectToErp(
  settings: ErpSettings,
  readSecret: SecretReader,
): Promise<ErpClient> {
  const { createErpClient } = await ADAPTER_LOADERS[settings.system]();
  const secretName = getErpSecretName(new URL(settings.url).hostname);
  return createErpClient(settings, async (schema) => {
    const credentials = await readSecret(secretName, schema);
    if (credentials) return credentials;
    throw new ManualActionRequiredError(
      `The ERP's credentials are missing. Store them as the secret ${secretName}.`,
    );
  }).catch((error: unknown) => {
    // No order has been sent yet, so a refusal here must not count as a refusal of the order.
    throw error instanceof ErpRefusalError ? new ManualActionRequiredError(error.message) : error;
  });
}
