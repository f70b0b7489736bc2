import type { Workspace } from "../../contracts/workspace/workspace.ts";
import {
  renderContractsSection,
  renderRationaleSection,
  renderResponsibilitiesSection,
  renderStoresSection,
  renderTopologySection,
} from "./agents.ts";
import {
  renderBudgetsSection,
  renderFailureControlsSection,
  renderOversightSection,
} from "./controls.ts";
import {
  renderEvaluationSection,
  renderRolloutSection,
  renderThreatsSection,
  renderTraceabilitySection,
} from "./evidence.ts";
import { escapeMarkdown, renderBulletList, renderSection } from "./markdown.ts";

const GOALS_SECTION = renderSection(
  "Goals",
  "Turn an employee's purchase request into a checked draft order, have the right people sign it, and place it in the ERP.",
  renderBulletList([
    "A draft in minutes, and within four working hours at the latest.",
    "At least 98% of drafts within policy.",
    "No order without a person, and one order for each approved draft.",
    "Trusted code, never a model, holds every limit and permission.",
  ]),
  "It does not negotiate prices or pay invoices.",
);

/** Returns Markdown that depends only on the agent registry and `workspace`. */
export const renderDesignDocument = (workspace: Workspace): string =>
  [
    `# The design of countersign at ${escapeMarkdown(workspace.settings.company.name)}`,
    "`countersign design` wrote this from the agent registry and the workspace. Change those, and write it again.",
    GOALS_SECTION,
    renderRationaleSection(),
    renderResponsibilitiesSection(workspace.settings),
    renderTopologySection(workspace.settings),
    renderContractsSection(),
    renderStoresSection(),
    renderBudgetsSection(workspace.settings),
    renderFailureControlsSection(),
    renderOversightSection(workspace),
    renderThreatsSection(),
    renderEvaluationSection(workspace.settings),
    renderRolloutSection(workspace),
    renderTraceabilitySection(),
  ].join("\n\n");
