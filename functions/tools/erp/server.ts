import type { McpServer } from "@modelcontextprotocol/server";
import {
  CloseTask,
  ErpResponse,
  NewOrder,
  OrderKey,
  SupplierLookup,
} from "../../../contracts/purchasing/order.ts";
import { toToolResult } from "../../../lib/runtime/mcp-server.ts";
import { getCurrentSnapshotId, readSnapshot } from "../../../lib/stores/workspace.ts";
import { amendOrder, cancelOrder, closeOrder, createOrder, findSupplier } from "./order-book.ts";
import type { CompanyConfig } from "./placement.ts";

const company: CompanyConfig = {
  loadSettings: async () => (await readSnapshot(await getCurrentSnapshotId())).settings,
  readSecret: async (name, schema) =>
    (await import("../../../lib/stores/secrets.ts")).readSecret(name, schema),
};

export function registerErpTools(server: McpServer): void {
  server.registerTool(
    "find_supplier",
    {
      description: "Refuses if the ERP does not have the supplier.",
      inputSchema: SupplierLookup,
      outputSchema: ErpResponse,
      annotations: { readOnlyHint: true },
    },
    async (lookup) => toToolResult(await findSupplier(lookup, company)),
  );
  server.registerTool(
    "create_order",
    {
      description: "Places an approved draft. Calling it again gives the same order.",
      inputSchema: NewOrder,
      outputSchema: ErpResponse,
      annotations: { idempotentHint: true, destructiveHint: false },
    },
    async (order) => toToolResult(await createOrder(order, company)),
  );
  server.registerTool(
    "amend_order",
    {
      description: "Brings an order into line with a later approved draft.",
      inputSchema: NewOrder,
      outputSchema: ErpResponse,
      annotations: { idempotentHint: true },
    },
    async (order) => toToolResult(await amendOrder(order, company)),
  );
  server.registerTool(
    "close_order",
    {
      description: "Marks an order as received, at its final net.",
      inputSchema: OrderKey.extend(CloseTask.shape),
      outputSchema: ErpResponse,
      annotations: { idempotentHint: true },
    },
    async (order) => toToolResult(await closeOrder(order)),
  );
  server.registerTool(
    "cancel_order",
    {
      description: "Cancels a request's order for one supplier and currency.",
      inputSchema: OrderKey,
      outputSchema: ErpResponse,
      annotations: { idempotentHint: true },
    },
    async (key) => toToolResult(await cancelOrder(key, company)),
  );
}
