// The product exports that the cases use. Load this module only through `buildProduct`.
export { createInMemoryLedgers } from "../../../cli/dry-run.ts";
export { createInMemoryJob, runTurn } from "../../../cli/in-memory-job.ts";
export { Decision, ReassignmentBody, Submission } from "../../../contracts/job/inputs.ts";
export { getRegistryUrl } from "../../../contracts/workspace/research-settings.ts";
export { agentRegistry } from "../../../contracts/agents/agent-registry.ts";
export { createContrarianSkills } from "../../../functions/agents/contrarian/skills.ts";
export { createIntakeSkills } from "../../../functions/agents/intake/skills.ts";
export { createOrderSkills } from "../../../functions/agents/order/skills.ts";
export { createPolicySkills } from "../../../functions/agents/policy/skills.ts";
export { createQuoteSkills } from "../../../functions/agents/quote/skills.ts";
export { createResearchSkills } from "../../../functions/agents/research/skills.ts";
export { buildJobNotification } from "../../../lib/notifications/templates.ts";
export { listNotifications } from "../../../lib/notifications/notifications.ts";
export { renderRequestPage } from "../../../functions/http/console/pages/request.ts";
export { buildPurchaseOrder } from "../../../lib/documents/purchase-order.ts";
export { renderOrderUbl } from "../../../lib/documents/ubl.ts";
export { serveTask } from "../../../lib/governance/serve.ts";
export { decide } from "../../../lib/purchasing/request/decisions.ts";
export { answerQuestions } from "../../../lib/purchasing/request/commands.ts";
export { reassignStep } from "../../../lib/purchasing/request/reassignment.ts";
export { canViewJob } from "../../../lib/purchasing/request/permissions.ts";
export {
  createCurrentContext,
  buildApprovalPayload,
} from "../../../lib/purchasing/request/selectors.ts";
export { buildJobSummary } from "../../../lib/purchasing/request/summary.ts";
export { buildRequestView } from "../../../lib/purchasing/request/view.ts";
export { createModelFactory } from "../../../lib/models/model.ts";
export { readRequestFile } from "../../../lib/parsing/files/request.ts";
export { writeTable } from "../../../lib/parsing/files/write-table.ts";
export { buildSlackMessage as formatSlackMessage } from "../../../lib/notifications/slack/blocks.ts";
export { toRegistryAnswer } from "../../../functions/tools/registries/request.ts";
export { REGISTRY_TOOLS } from "../../../functions/tools/registries/tools.ts";
export { screenNames } from "../../../functions/tools/screening/screen.ts";
export { readPage } from "../../../functions/tools/web/page.ts";
