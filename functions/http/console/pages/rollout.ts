import { html } from "hono/html";
import type {
  ExitCriterion,
  RolloutStage,
  StageProgress,
} from "../../../../contracts/governance/rollout.ts";
import type { CanaryComparison } from "../../../../contracts/workspace/canary.ts";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { renderBadge } from "../components/badge.ts";
import { renderCanaryCard } from "../components/canary.ts";
import { formatDate } from "../dates.ts";
import { renderReviewsLayout } from "./reviews.ts";

const STAGE_DESCRIPTIONS: Record<RolloutStage, string> = {
  shadow: "Requests are drafted and judged, and go no further.",
  assisted: "Requests are ordered, and every one is reviewed.",
  limited: "The one unit that runs as all will.",
  general: "Fully rolled out.",
};

const COUNT_LABELS: Record<ExitCriterion["code"], string> = {
  days: "days",
  right: "passed",
  trajectories: "jobs",
  edits: "edited",
  escapes: "found one",
  reviewed: "reviewed",
};

const renderConditionRow = ({ code, goal, count, of, met }: ExitCriterion): Html =>
  html`<li>
    <div>
      ${goal}
      <small>${of > 0 ? `${count} of ${of} ${COUNT_LABELS[code]}` : "Nothing to count yet"}</small>
    </div>
    ${met ? renderBadge("approved", "Met") : renderBadge("new", "Not yet")}
  </li>`;

const renderCostCentreCard = ({
  costCentre,
  stage,
  since,
  next,
  ready,
  conditions,
}: StageProgress): Html =>
  html`<section class="card stage">
    <h2>
      ${costCentre} ${renderBadge(stage)} ${ready && renderBadge("approved", `Ready for ${next}`)}
    </h2>
    <small>${STAGE_DESCRIPTIONS[stage]} Since ${formatDate(since)}.</small>
    ${
      conditions.length > 0 &&
      html`<ul class="plain rows pairs">
        ${conditions.map(renderConditionRow)}
      </ul>`
    }
  </section>`;

export function renderRolloutPage(
  centres: StageProgress[],
  canary: CanaryComparison | undefined,
  caller: Caller,
): Html {
  const { inProgress = [], done = [] } = Object.groupBy(centres, ({ next }) =>
    next ? "inProgress" : "done",
  );
  return renderReviewsLayout(
    "/rollout",
    caller,
    html`${canary && renderCanaryCard(canary, caller)}
      <p class="lead">
        A cost centre goes from shadow through assisted and limited to general. A person moves it,
        by editing <code>rollout</code> in countersign.yaml. Each day counts once it has closed.
      </p>
      ${[...inProgress, ...done].map(renderCostCentreCard)}
      ${centres.length === 0 && html`<p class="card empty">The workspace has no cost centres.</p>`}`,
  );
}
