import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import type { Task } from "../../../lib/governance/task-state.ts";
import { computeComplexity } from "../../../lib/purchasing/approval/complexity.ts";
import { listGoodsLines } from "../../../lib/purchasing/approval/past-lines.ts";
import {
  appendNotes,
  formatLinePhrase,
  toLineParts,
} from "../../../lib/purchasing/order/line-parts.ts";
import type { CurrentContext } from "../../../lib/purchasing/request/selectors.ts";
import type { Job } from "../../../lib/purchasing/request/state.ts";
import { createTask, getRequesterPrincipal } from "./tasks.ts";

const DEBATE_COMPLEXITY_THRESHOLD = 0.7;
/** Applies to lines and to findings separately. Six speeches must fit in one task budget. */
const MAX_FACTS_PER_KIND = 5;

/** Returns a debate task if the contrarian has a model and objects to a complex, unblocked draft. */
export function buildDebateTasks(
  job: Job,
  { settings }: Workspace,
  context: CurrentContext,
): Task[] {
  const { opinion, debate, verdict, request, drafts = [], baseNet = "0" } = job;
  if (!settings.models?.contrarian || debate || opinion?.outcome !== "challenged") return [];
  if (!verdict || verdict.outcome === "block") return [];
  if (computeComplexity(baseNet, verdict.findings, settings) <= DEBATE_COMPLEXITY_THRESHOLD)
    return [];
  const draftFacts = [
    `Reason: ${request?.reason ?? "none given"}`,
    `Needed by: ${request?.neededBy ?? "no date given"}`,
    `Why a single source: ${request?.singleSource ?? "none given"}`,
    ...listGoodsLines(drafts)
      .slice(0, MAX_FACTS_PER_KIND)
      .map(({ line, draft: { currency, supplierName } }) => {
        const parts = toLineParts(line, "external");
        return `${currency} ${appendNotes(parts.net, parts.lineNotes)} to ${supplierName} for ${formatLinePhrase(parts)}`;
      }),
    ...verdict.findings.slice(0, MAX_FACTS_PER_KIND).map(({ message }) => `Finding: ${message}`),
  ].map((fact) => fact.slice(0, 300).toWellFormed());
  const input = { objection: opinion, draft: draftFacts };
  return [
    createTask(
      "argue-objection",
      "",
      "Argue the objection",
      getRequesterPrincipal(job, context),
      input,
    ),
  ];
}
