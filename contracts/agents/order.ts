// The contract of the order agent, and of the ERP tool server that it calls.
import type { ToolSpec } from "../governance/registry-spec.ts";
import {
  CloseTask,
  Order,
  OrderChange,
  OrderTask,
  SupplierLookup,
  SupplierLookupResult,
  WithdrawTask,
} from "../purchasing/order.ts";
import { getErpSecretName } from "../workspace/secrets.ts";
import type { AgentEntry, ServerEntry } from "./registry-entry.ts";

export const orderServers = {
  erp: {
    responsibility: "Claims order numbers, places orders in the ERP and keeps the order book",
    timeoutSeconds: 50,
    concurrency: 20,
    reads: ["workspace"],
    secrets: [getErpSecretName("*")],
  },
} as const satisfies Record<string, ServerEntry>;

export const orderTools = {
  find_supplier: { server: "erp", access: "read", right: "request", timeoutSeconds: 53 },
  create_order: { server: "erp", access: "write", right: "order", timeoutSeconds: 53 },
  amend_order: { server: "erp", access: "write", right: "order", timeoutSeconds: 53 },
  close_order: { server: "erp", access: "write", right: "order", timeoutSeconds: 53 },
  cancel_order: { server: "erp", access: "write", right: "order", timeoutSeconds: 53 },
} as const satisfies Record<string, ToolSpec>;

export const orderAgent = {
  responsibility: "Verifies the signatures on a draft, and places it in the ERP",
  owner: "finance",
  skills: {
    "find-supplier": {
      version: 1,
      input: SupplierLookup,
      output: SupplierLookupResult,
      right: "request",
      tools: ["find_supplier"],
    },
    "place-order": {
      version: 1,
      input: OrderTask,
      output: Order,
      right: "order",
      tools: ["create_order"],
      clauses: {
        faithful: {
          description: "an order is for the signed draft's request and amounts",
          bound: 0.99,
          // An order placed by an earlier revision is returned unchanged, and is amended next.
          check: ({ draft, seal }: OrderTask, placedOrder: Order) =>
            placedOrder.request === seal.job &&
            (placedOrder.revision < seal.revision ||
              (placedOrder.net === draft.net && placedOrder.total === draft.total)),
        },
      },
    },
    "amend-order": {
      version: 1,
      input: OrderTask,
      output: OrderChange,
      right: "order",
      tools: ["amend_order"],
    },
    "close-order": {
      version: 1,
      input: CloseTask,
      output: OrderChange,
      right: "order",
      tools: ["close_order"],
    },
    "withdraw-order": {
      version: 1,
      input: WithdrawTask,
      output: OrderChange,
      right: "order",
      tools: ["cancel_order"],
    },
  },
  edges: [],
  reads: ["workspace", "lists", "inbox"],
  timeoutSeconds: 60,
  concurrency: 20,
  maxTaskUsage: {},
  fallback: "hold",
} as const satisfies AgentEntry;
