// Finds approval steps that nobody could sign, for any requester and any cost centre.
import type { ApprovalChain } from "../../contracts/job/summary.ts";
import type { ApprovalStep } from "../../contracts/purchasing/draft.ts";
import type { ApprovalRule } from "../../contracts/workspace/workspace.ts";
import {
  findNamedApprover,
  listNextSigners,
} from "../../lib/purchasing/approval/approval-chain.ts";
import type { CurrentContext } from "../../lib/purchasing/request/selectors.ts";
import { getWorkspaceIndex } from "../../lib/purchasing/workspace/workspace-index.ts";
import { isInDateRange } from "../../lib/values/calendar.ts";
import {
  type Finding,
  reportFailure,
  reportWarning,
  summarizeNames,
  withDefaultPass,
} from "./finding.ts";

const buildSingleStepChain = (
  step: ApprovalStep,
  day: string,
  requester?: string,
): ApprovalChain => ({
  steps: [step],
  requester,
  day,
  signedBy: [],
  editors: [],
  stage: "asked",
});

/** Returns the approval rules, plus the default buyer step unless some rule always applies. */
function listEffectiveRules({ workspace }: CurrentContext): ApprovalRule[] {
  const { approvals } = workspace.settings;
  const isUnconditional = ({ role: _, ...conditions }: ApprovalRule): boolean =>
    Object.values(conditions).every((condition) => condition === undefined);
  return approvals.some(isUnconditional) ? approvals : [...approvals, { role: "buyer" }];
}

function* checkBudgetOwners(
  rules: ApprovalRule[],
  { workspace, today }: CurrentContext,
): Generator<Finding> {
  const { owned: ownedBudgets = [], ownerless: ownerlessBudgets = [] } = Object.groupBy(
    workspace.budgets
      .filter(({ from, until }) => isInDateRange(today, from, until))
      .filter(({ costCentre }) =>
        rules.some((rule) => (rule.costCentre ?? costCentre) === costCentre),
      ),
    ({ owner }) => (owner ? "owned" : "ownerless"),
  );
  if (ownerlessBudgets.length > 0)
    yield reportFailure(
      `Nobody can sign as the owner of the budget of ${summarizeNames(ownerlessBudgets.map((budget) => budget.costCentre))}.`,
      "Name an owner for each in budgets.csv.",
    );
  if (ownedBudgets.length > 0)
    yield reportWarning(
      `A request to one's own budget is blocked, for ${summarizeNames(ownedBudgets.flatMap(({ owner }) => owner ?? []))}.`,
      "Have a colleague make such requests.",
    );
}

function* checkManagers({ workspace, today }: CurrentContext): Generator<Finding> {
  const step = { role: "manager" };
  const peopleWithoutManager = workspace.people
    .map(({ id }) => id)
    .filter(
      (id) =>
        (findNamedApprover(step, buildSingleStepChain(step, today, id), workspace) ?? id) === id,
    );
  // One person without a manager is only a warning: every company has a chief executive.
  if (peopleWithoutManager.length > 0)
    yield (peopleWithoutManager.length > 1 ? reportFailure : reportWarning)(
      `Nobody can sign as the manager of ${summarizeNames(peopleWithoutManager)}.`,
      "Name someone else as their manager in people.csv.",
    );
}

function* checkRoleSigners(role: string, { workspace, today }: CurrentContext): Generator<Finding> {
  const signers = listNextSigners(buildSingleStepChain({ role }, today), workspace, today);
  // Deputies don't count: they sign only during an absence, and never in place of a requester.
  const [firstSigner, secondSigner] = signers.filter((signer) => !signer.for);
  if (!firstSigner)
    yield reportFailure(
      `Nobody can sign as ${role}.`,
      `Give someone the role ${role} in people.csv, or correct approvals in countersign.yaml.`,
    );
  else if (!secondSigner)
    yield reportWarning(
      `Only ${firstSigner.person} can sign as ${role}, so their own requests that need it are blocked.`,
      `Give a second person the role ${role}.`,
    );
}

/** A misspelt condition never matches, so its step would be skipped silently. */
function* checkRuleConditions(
  rules: ApprovalRule[],
  { workspace }: CurrentContext,
): Generator<Finding> {
  const costCentres = new Set(getWorkspaceIndex(workspace).costCentres);
  const categories = new Set(workspace.catalogue.map(({ category }) => category));
  const advice = "Check its spelling under approvals in countersign.yaml.";
  for (const { role, costCentre, category } of rules) {
    if (costCentre && !costCentres.has(costCentre))
      yield reportFailure(
        `The ${role} step is for the cost centre ${costCentre}, which does not exist.`,
        advice,
      );
    if (category && !categories.has(category))
      yield reportWarning(
        `The ${role} step is for the category ${category}, which no item has.`,
        advice,
      );
  }
}

export function checkApprovals(context: CurrentContext): Finding[] {
  const rules = listEffectiveRules(context);
  const findings = [...Map.groupBy(rules, ({ role }) => role)].flatMap(([role, roleRules]) => {
    if (role === "budget-owner") return [...checkBudgetOwners(roleRules, context)];
    return [...(role === "manager" ? checkManagers(context) : checkRoleSigners(role, context))];
  });
  return withDefaultPass(
    [...findings, ...checkRuleConditions(rules, context)],
    "Every step can be signed, whoever asks.",
  );
}
