import { SupplierAgentView } from "../../../../contracts/api/views.ts";
import { SwitchBody } from "../../../../contracts/job/inputs.ts";
import {
  listSupplierAgents,
  setSupplierAgentSwitch,
} from "../../../../lib/application/oversight/supplier-agents.ts";
import { readJsonBody } from "../bodies.ts";
import { createListSchema, defineRoute, type Route } from "../route.ts";

export const supplierAgentRoutes: Record<string, Route> = {
  listSupplierAgents: defineRoute({
    method: "get",
    path: "/supplier-agents",
    summary: "List suppliers' agents, with their record of valid answers",
    responseSchema: createListSchema(SupplierAgentView),
    handleRequest: async (caller) => ({ items: await listSupplierAgents(caller) }),
  }),
  setSupplierAgent: defineRoute({
    method: "put",
    path: "/supplier-agents/:supplier",
    summary: "Stop a supplier's agent from being asked, or restore it",
    body: SwitchBody,
    responseSchema: SupplierAgentView,
    handleRequest: async (caller, request) =>
      setSupplierAgentSwitch(caller, request.param("supplier"), await readJsonBody(request)),
  }),
};
