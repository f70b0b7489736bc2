// The design document's sections on threats, evaluation, rollout and test traceability.
import { agentRegistry } from "../../contracts/agents/agent-registry.ts";
import {
  buildReliabilityGraph,
  computeSuccessProbability,
  getMinPassRate,
} from "../../contracts/agents/reliability.ts";
import { COMPLIANCE_WINDOW_SIZE } from "../../contracts/governance/compliance.ts";
import { getPostconditions } from "../../contracts/governance/registry-spec.ts";
import { getRolloutStage } from "../../contracts/governance/rollout.ts";
import { GUARDS, THREATS } from "../../contracts/governance/threats.ts";
import type { Settings, Workspace } from "../../contracts/workspace/workspace.ts";
import { formatPercent } from "../../lib/application/quality/format.ts";
import { getWorkspaceIndex } from "../../lib/purchasing/workspace/workspace-index.ts";
import { AGENTS } from "./agents.ts";
import {
  escapeMarkdown,
  formatCommaList,
  renderCode,
  renderSection,
  renderTable,
} from "./markdown.ts";

export const renderThreatsSection = (): string =>
  renderSection(
    "Threat mapping",
    "The risks are OWASP's ten for agentic applications.",
    renderTable(
      ["Risk", "Here", "Guards"],
      THREATS.map(({ id, risk, example, guards }) => [
        `${id} ${risk}`,
        example,
        formatCommaList(guards.map(renderCode)),
      ]),
    ),
    renderTable(
      ["Guard", "Promise"],
      Object.entries(GUARDS).map(([guard, guarantee]) => [renderCode(guard), guarantee]),
    ),
  );

export const renderEvaluationSection = ({ models }: Settings): string =>
  renderSection(
    "Evaluation",
    `Each result is checked against its agent's clauses, and judged in windows of ${COMPLIANCE_WINDOW_SIZE}.`,
    renderTable(
      ["Agent", "Clause", "Says", "Bound"],
      AGENTS.flatMap(([agent]) =>
        Object.entries(getPostconditions(agentRegistry, agent)).map(
          ([name, { description, bound }]) => [
            agent,
            renderCode(name),
            description,
            formatPercent(bound),
          ],
        ),
      ),
    ),
    `If every agent only just met its bounds, and they failed independently, a job that used them all would keep every clause with a probability of ${formatPercent(computeSuccessProbability(buildReliabilityGraph(models), getMinPassRate))}. That is a floor, and no measurement: \`countersign verify\` measures the rates on this workspace, and the console's operations page shows them in use.`,
  );

export function renderRolloutSection(workspace: Workspace): string {
  const { rollout: stages } = workspace.settings;
  return renderSection(
    "Rollout",
    "A cost centre goes from shadow (drafts only) to assisted (every job is reviewed), limited (one unit) and general. A person moves it on.",
    renderTable(
      ["Cost centre", "Stage"],
      [
        ...getWorkspaceIndex(workspace).costCentres.map((name) => [
          escapeMarkdown(name),
          getRolloutStage([name], stages),
        ]),
        ["any other", stages.default],
      ],
    ),
    "A new bundle can take a canary share of jobs first. One that changes a model or prompt needs a passing `verify`. `countersign rollback` goes back, and running jobs finish on their own bundle.",
  );
}

/** For each guarantee, the tests that would fail without it. Paths are relative to `test/`. */
export const TESTS_BY_GUARANTEE: Record<string, string[]> = {
  "No order without a person": [
    "functions/agents/order/authorization.test.ts",
    "lib/purchasing/request/approvals.test.ts",
  ],
  "One order for each approved draft": ["e2e/job.test.ts", "functions/tools/erp/adapters.test.ts"],
  "Nothing acknowledged is lost": ["e2e/crashes.test.ts", "lib/purchasing/request/state.test.ts"],
  "Money is exact": ["lib/values/money.test.ts", "e2e/budgets.test.ts"],
  Contracts: ["lib/governance/serve.test.ts"],
  "One writer for each store": ["infra/stack.test.ts"],
  Budgets: ["lib/governance/dispatch.test.ts", "e2e/limits.test.ts"],
  "Failure controls": ["e2e/failure.test.ts", "e2e/switches.test.ts"],
  "Clauses and decision tiers": ["lib/governance/compliance.test.ts", "evals/compliance.test.ts"],
  Threats: ["evals/adversarial/adversarial.test.ts"],
  "Drafts are right": ["evals/requests.test.ts", "evals/agents.test.ts", "evals/verify.test.ts"],
  "Review and rollout": ["e2e/reviews.test.ts", "e2e/rollout.test.ts"],
};

export const renderTraceabilitySection = (): string =>
  renderSection(
    "Traceability",
    renderTable(
      ["What", "Tests, in the project's `test/`"],
      Object.entries(TESTS_BY_GUARANTEE).map(([guarantee, tests]) => [
        guarantee,
        formatCommaList(tests.map(renderCode)),
      ]),
    ),
  );
