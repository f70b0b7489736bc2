// Every route under /v1. The router and the OpenAPI document are both generated from this table.
import * as z from "zod";
import { MAX_PERIOD_DAYS, OperationsOverview } from "../../../../contracts/api/operations.ts";
import { CurrentUser } from "../../../../contracts/api/sign-in.ts";
import { DownloadLink as Link } from "../../../../contracts/api/uploads.ts";
import * as views from "../../../../contracts/api/views.ts";
import { AuditExport, AuditKey } from "../../../../contracts/job/audit.ts";
import { HistoryRecord } from "../../../../contracts/job/events.ts";
import * as inputs from "../../../../contracts/job/inputs.ts";
import { Order } from "../../../../contracts/purchasing/order.ts";
import { Digest } from "../../../../contracts/values.ts";
import { closeOrder } from "../../../../lib/application/orders/close-order.ts";
import { exportOrderAudit } from "../../../../lib/application/orders/order-audit.ts";
import { listOrders } from "../../../../lib/application/orders/orders.ts";
import { getOperationsOverview } from "../../../../lib/application/oversight/overview.ts";
import { setSwitchByTarget } from "../../../../lib/application/oversight/supplier-agents.ts";
import { listSwitches } from "../../../../lib/application/oversight/switches.ts";
import { listBudgets } from "../../../../lib/application/reports/budgets.ts";
import { exportRequestAudit, getAuditKey } from "../../../../lib/application/requests/audit.ts";
import { listRequests } from "../../../../lib/application/requests/request-lists.ts";
import {
  commandHandlers,
  loadAuthorizedJob,
} from "../../../../lib/application/requests/requests.ts";
import { approveNewSupplier } from "../../../../lib/application/workspace/new-suppliers.ts";
import { formatReport } from "../../../../lib/purchasing/request/format.ts";
import { buildRequestView } from "../../../../lib/purchasing/request/view.ts";
import { Delivery, readDeliveries } from "../../../../lib/stores/deliveries.ts";
import { readJsonBody, submitRequestBody, UPLOAD_SCHEMAS } from "../bodies.ts";
import { buildOpenApiDocument } from "../openapi.ts";
import {
  createListSchema,
  createPageSchema,
  defineRoute,
  PAGINATION_QUERY,
  type Route,
} from "../route.ts";
import { fileRoutes } from "./files.ts";
import { reviewRoutes } from "./reviews.ts";
import { supplierAgentRoutes } from "./supplier-agents.ts";
import { workspaceRoutes } from "./workspace.ts";

/** Defines the route of a command on a request. It responds with the updated request. */
const defineCommandRoute = (
  name: keyof typeof commandHandlers,
  summary: string,
  body?: z.ZodType,
): Route =>
  defineRoute({
    method: "post",
    path: `/requests/:id/${name}`,
    summary,
    body,
    responseSchema: views.RequestView,
    handleRequest: async (caller, request) =>
      buildRequestView(
        await commandHandlers[name](caller, request.param("id"), await readJsonBody(request)),
        caller,
      ),
  });

/** Keyed by operation id. */
export const routes: Record<string, Route> = {
  submitRequest: defineRoute({
    method: "post",
    path: "/requests",
    summary: "Submit a request, as JSON or as a file",
    headers: { "Idempotency-Key": "The same person's same key gives the same request." },
    body: inputs.Submission,
    uploads: UPLOAD_SCHEMAS,
    status: 202,
    responseSchema: z.object({ id: z.string() }),
    getLocation: ({ id }) => `/v1/requests/${id}`,
    handleRequest: async (caller, request) => ({ id: await submitRequestBody(caller, request) }),
  }),
  ...fileRoutes,
  listRequests: defineRoute({
    method: "get",
    path: "/requests",
    summary: "List requests",
    query: { list: `One of ${views.RequestListName.options.join(", ")}.`, ...PAGINATION_QUERY },
    responseSchema: createPageSchema(views.RequestItem),
    handleRequest: (caller, request) => listRequests(caller, request.query()),
  }),
  getRequest: defineRoute({
    method: "get",
    path: "/requests/:id",
    summary: "Read a request, with its drafts, verdict and approvers",
    query: { with: "`text` adds the draft in words, as the field `text`." },
    responseSchema: views.RequestView.extend({ text: z.string().optional() }),
    async handleRequest(caller, request) {
      const view = buildRequestView(
        (await loadAuthorizedJob(caller, request.param("id"))).job,
        caller,
      );
      const includesText = request.query("with") === "text";
      return includesText ? { ...view, text: formatReport(view, caller.workspace) } : view;
    },
  }),
  listEvents: defineRoute({
    method: "get",
    path: "/requests/:id/events",
    summary: "Read a request's history",
    responseSchema: createListSchema(HistoryRecord.extend({ hash: Digest })),
    handleRequest: async (caller, request) => ({
      items: (await loadAuthorizedJob(caller, request.param("id"))).history,
    }),
  }),
  listDeliveries: defineRoute({
    method: "get",
    path: "/requests/:id/deliveries",
    summary: "See which messages about a request reached whom",
    responseSchema: createListSchema(Delivery),
    async handleRequest(caller, request) {
      const { job } = await loadAuthorizedJob(caller, request.param("id"));
      return { items: await readDeliveries(job.id) };
    },
  }),
  exportHistory: defineRoute({
    method: "get",
    path: "/requests/:id/audit",
    summary: "Export a request's history with its signature",
    responseSchema: AuditExport,
    handleRequest: (caller, request) => exportRequestAudit(caller, request.param("id")),
  }),
  decide: defineCommandRoute("decisions", "Approve, reject, send back or edit", inputs.Decision),
  answer: defineCommandRoute("answers", "Answer a request's questions", inputs.AnswersBody),
  enterQuote: defineCommandRoute(
    "quotes",
    "Enter a quote that was received by hand",
    inputs.ManualQuoteBody,
  ),
  cancel: defineCommandRoute(
    "cancel",
    "Cancel a request, and any orders it has",
    inputs.CancelBody,
  ),
  amend: defineCommandRoute(
    "amend",
    "Give an ordered request new lines, to be signed",
    inputs.AmendmentBody,
  ),
  reassign: defineCommandRoute(
    "reassign",
    "Hand the waiting step to one person",
    inputs.ReassignmentBody,
  ),
  clearHit: defineCommandRoute(
    "namesakes",
    "Clear a sanctions hit as a namesake",
    inputs.ClearanceBody,
  ),
  describeSupplier: defineCommandRoute(
    "suppliers",
    "Give a new supplier's details",
    inputs.SupplierDetailsBody,
  ),
  saveSupplier: defineRoute({
    method: "post",
    path: "/requests/:id/suppliers/approve",
    summary: "Sign a new supplier's details and report, which saves it",
    body: inputs.SaveSupplierBody,
    responseSchema: views.RequestView,
    handleRequest: async (caller, request) =>
      buildRequestView(
        await approveNewSupplier(caller, request.param("id"), await readJsonBody(request)),
        caller,
      ),
  }),
  recheck: defineCommandRoute("recheck", "Judge a held request again, on the current workspace"),
  resume: defineCommandRoute(
    "resume",
    "Raise a request's limits, and let it go on",
    inputs.ResumeBody,
  ),
  listOrders: defineRoute({
    method: "get",
    path: "/orders",
    summary: "List orders",
    query: { request: "Only the orders of this request.", ...PAGINATION_QUERY },
    responseSchema: createPageSchema(Order),
    handleRequest: (caller, request) => listOrders(caller, request.query()),
  }),
  auditOrder: defineRoute({
    method: "get",
    path: "/orders/:number/audit",
    summary: "Get a link to all of an order's evidence, as a ZIP file",
    responseSchema: Link,
    handleRequest: (caller, request) => exportOrderAudit(caller, request.param("number")),
  }),
  closeOrder: defineRoute({
    method: "post",
    path: "/orders/:number/close",
    summary: "Close an order as received, at its final amount",
    body: inputs.CloseOrderBody,
    responseSchema: views.RequestView,
    handleRequest: async (caller, request) =>
      buildRequestView(
        await closeOrder(caller, request.param("number"), await readJsonBody(request)),
        caller,
      ),
  }),
  listBudgets: defineRoute({
    method: "get",
    path: "/budgets",
    summary: "List today's budgets",
    responseSchema: createListSchema(views.BudgetView),
    handleRequest: async (caller) => ({ items: await listBudgets(caller) }),
  }),
  listSwitches: defineRoute({
    method: "get",
    path: "/switches",
    summary: "List the switches",
    responseSchema: createListSchema(views.SwitchView),
    handleRequest: async (caller) => ({ items: await listSwitches(caller) }),
  }),
  setSwitch: defineRoute({
    method: "put",
    path: "/switches/:target",
    summary: "Stop or release the system, an agent or an edge",
    body: inputs.SwitchBody,
    responseSchema: views.SwitchView,
    handleRequest: async (caller, request) =>
      setSwitchByTarget(caller, request.param("target"), await readJsonBody(request)),
  }),
  getOperations: defineRoute({
    method: "get",
    path: "/operations",
    summary: "See how the system is doing: figures, limits, breakers, compliance and switches",
    query: {
      days: `How many days, of which today is the last: 7 if left out, ${MAX_PERIOD_DAYS} at most.`,
    },
    responseSchema: OperationsOverview,
    handleRequest: (caller, request) => getOperationsOverview(caller, request.query()),
  }),
  ...workspaceRoutes,
  ...supplierAgentRoutes,
  ...reviewRoutes,
  getMe: defineRoute({
    method: "get",
    path: "/me",
    summary: "See whose token this is",
    responseSchema: CurrentUser,
    handleRequest({ person: { id, name, email, roles }, workspace: { settings } }) {
      return {
        id,
        name,
        email,
        roles,
        company: settings.company.name,
        currency: settings.currency,
      };
    },
  }),
  getAuditKey: defineRoute({
    method: "get",
    path: "/audit/key",
    summary: "Read the public key that histories are signed with",
    responseSchema: AuditKey,
    handleRequest: getAuditKey,
  }),
  getOpenApi: defineRoute({
    method: "get",
    path: "/openapi.json",
    summary: "Read this document",
    responseSchema: z.object({ openapi: z.string() }),
    handleRequest: () => buildOpenApiDocument(routes),
  }),
};
