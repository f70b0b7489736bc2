// The design document's sections on budgets, failure controls and human oversight.
import type { AgentEntry } from "../../contracts/agents/registry-entry.ts";
import { DECISION_TIERS } from "../../contracts/governance/decision-tiers.ts";
import type { ApprovalRule, Settings, Workspace } from "../../contracts/workspace/workspace.ts";
import { formatPercent } from "../../lib/application/quality/format.ts";
import {
  FAILURE_THRESHOLD,
  FAILURE_WINDOW_MS,
  PROBE_DELAY_MS,
} from "../../lib/governance/breakers.ts";
import {
  ESCALATION_WORKING_DAYS,
  REMINDER_WORKING_DAYS,
} from "../../lib/purchasing/approval/approval-chain.ts";
import { listRoleMembers } from "../../lib/purchasing/request/permissions.ts";
import { formatMoney } from "../../lib/values/money.ts";
import { MINUTE_MS } from "../../lib/values/time.ts";
import { AGENTS } from "./agents.ts";
import {
  escapeMarkdown,
  formatCommaList,
  renderBulletList,
  renderCode,
  renderSection,
  renderTable,
} from "./markdown.ts";

const formatCount = (amount: number | undefined): string => amount?.toLocaleString("en") ?? "";

export const renderBudgetsSection = ({ limits }: Settings): string =>
  renderSection(
    "Budgets",
    "Passing a target warns, and nothing passes a hard limit. Spend is in US dollars.",
    renderTable(
      ["Limit", "Target", "Hard"],
      Object.entries(limits).map(([name, { target, hard }]) => [
        renderCode(name),
        formatCount(target),
        formatCount(hard),
      ]),
    ),
    `A task's slice is reserved before it starts. The most tokens for one task: ${formatCommaList(
      AGENTS.flatMap(([name, { maxTaskUsage }]) =>
        maxTaskUsage.tokens ? `${name} ${formatCount(maxTaskUsage.tokens)}` : [],
      ),
    )}.`,
  );

const FALLBACK_DESCRIPTIONS: Record<AgentEntry["fallback"], string> = {
  resume: "goes on from the last checkpoint",
  "ask-requester": "back to the requester, with the reason",
  unverified: "the supplier is unverified, and a new one waits for a buyer",
  "catalogue-price": "the catalogue price, flagged",
  "not-challenged": "the draft is shown as not challenged",
  hold: "the job is held",
};

export const renderFailureControlsSection = (): string =>
  renderSection(
    "Failure controls",
    renderTable(
      ["Agent", "Timeout", "When it fails"],
      AGENTS.map(([name, { timeoutSeconds, fallback }]) => [
        name,
        `${timeoutSeconds} s`,
        FALLBACK_DESCRIPTIONS[fallback],
      ]),
    ),
    renderBulletList([
      `A breaker on each agent, tool server, supplier's agent and model opens after ${FAILURE_THRESHOLD} failures in ${FAILURE_WINDOW_MS / MINUTE_MS} minutes, and lets one probe through after ${PROBE_DELAY_MS / MINUTE_MS}.`,
      "A switch stops the system, an agent or an edge.",
      "A reach out of scope is warned, then blocked, then stopped. An agent that breaks its clauses is warned, then constrained, then replaced.",
    ]),
  );

function formatConditions(
  { above, category, costCentre, newSupplier }: ApprovalRule,
  currency: string,
): string {
  const conditions = [
    above && `the net is above ${formatMoney(above, currency)}`,
    category && `a line is of the category ${escapeMarkdown(category)}`,
    costCentre && `a line is for ${escapeMarkdown(costCentre)}`,
    newSupplier && "a supplier is new",
  ];
  return conditions.filter(Boolean).join(", and ") || "always";
}

export function renderOversightSection(workspace: Workspace): string {
  const { approvals, currency, sanctions } = workspace.settings;
  const { routine, tactical, critical, emergency } = DECISION_TIERS;
  const formatHolderCount = (role: string): string =>
    `${listRoleMembers(role, workspace).length} in people.csv`;
  return renderSection(
    "Oversight",
    "Steps are signed in this order, and nobody signs their own request. Where none applies, one buyer signs.",
    renderTable(
      ["Signer", "When"],
      approvals.map((rule) => [escapeMarkdown(rule.role), formatConditions(rule, currency)]),
    ),
    renderBulletList([
      `An unsigned step is chased after ${REMINDER_WORKING_DAYS} working day. After ${ESCALATION_WORKING_DAYS}, a deputy or manager may sign. Silence never approves.`,
      `Buyers (${formatHolderCount("buyer")}) let through risky new suppliers, and the work of a constrained agent.`,
      `Procurement leads (${formatHolderCount("lead")}) review a daily sample.`,
      `Owners (${formatHolderCount("owner")}) answer hard limits and alerts.`,
      `Suppliers are screened against: ${formatCommaList(sanctions.map(escapeMarkdown))}.`,
    ]),
    renderTable(
      ["Where models disagree", "On", "It is settled by"],
      [
        ["routine", routine.matter, `a majority of ${routine.seats}`],
        ["tactical", tactical.matter, `up to ${tactical.rounds} rounds, and then the job goes on`],
        [
          "critical",
          critical.matter,
          `${formatPercent(critical.quorum)} of ${critical.seats}, or else it is blocked; a person still decides`,
        ],
        ["emergency", emergency.matter, `an ${emergency.role} alone`],
      ],
    ),
  );
}
