// Formats a draft as plain text, for the terminal and for mail.
import type { Challenge, Debate, DebateStatement } from "../../../contracts/agents/contrarian.ts";
import type { DraftReport } from "../../../contracts/api/views.ts";
import { type DraftOrder, FINDING_SEVERITY } from "../../../contracts/purchasing/draft.ts";
import { toSingleLine } from "../../../contracts/single-line.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { formatDecimal, formatMoney } from "../../values/money.ts";
import { describeStep, getPersonName } from "../approval/approval-chain.ts";
import { appendNotes, formatLinePhrase, toLineParts } from "../order/line-parts.ts";
import { getWorkspaceIndex } from "../workspace/workspace-index.ts";

export const OUTCOME_LABELS = {
  pass: "Within policy",
  review: "Needs a closer look",
  block: "Blocked",
} as const;

const formatSpeech = (side: string, { defends, concedes, yields }: DebateStatement): string =>
  `For ${side}: “${defends}” It concedes: “${concedes}”${yields ? " It yields." : ""}`;

/** Formats the last round of the debate. The API returns every round. */
export function formatDebate({ rounds }: Debate = { rounds: [] }): string[] {
  const lastRound = rounds.at(-1);
  if (!lastRound) return [];
  return [
    `A model argued both sides, and nobody has checked its words. In round ${rounds.length}, the last:`,
    formatSpeech("the objection", lastRound.objection),
    formatSpeech("the draft", lastRound.draft),
  ];
}

/** Returns a heading, followed by the points of the objection if there is one. */
export function formatChallenge(challenge: Challenge): [heading: string, ...points: string[]] {
  switch (challenge.outcome) {
    case "not-challenged":
      return ["Not challenged: the contrarian gave no opinion on this draft."];
    case "no-objection":
      return ["The contrarian has no objection."];
    case "challenged":
      return [
        `The contrarian objects, with conviction ${challenge.conviction} of 100`,
        `Weakest assumption: ${challenge.assumption}`,
        `Evidence: ${challenge.evidence}`,
        `Proposal: ${challenge.proposal}`,
        ...formatDebate(challenge.debate),
      ];
  }
}

/** Formats the names of `personIds` as `A`, `A or B`, or `A, B or C`. */
export const formatNameAlternatives = (
  personIds: readonly string[],
  workspace: Workspace,
): string =>
  new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
    personIds.map((id) => getPersonName(id, workspace)),
  );

/** Returns the supplier's name in the workspace, or `supplier` itself if it is unknown. */
export const resolveSupplierName = (supplier: string, workspace: Workspace): string =>
  getWorkspaceIndex(workspace).findSupplier(supplier)?.name ?? supplier;

function formatDraft(
  { supplierName, currency, lines, net, tax, total }: DraftOrder,
  maxLines: number,
): string[] {
  const formattedLines = lines.slice(0, maxLines).map((line) => {
    const parts = toLineParts(line, "summary");
    return `  ${formatLinePhrase(parts)} = ${appendNotes(parts.net, parts.lineNotes)}`;
  });
  return [
    `Order to ${supplierName}`,
    ...formattedLines,
    ...(lines.length > maxLines ? [`  …and ${lines.length - maxLines} more lines`] : []),
    `  Net ${formatDecimal(net)} + tax ${formatDecimal(tax)} = ${formatMoney(total, currency)}`,
  ];
}

/** Formats `report` as plain text, with at most `maxLines` lines of each draft. */
export function formatReport(
  report: DraftReport,
  workspace: Workspace,
  maxLines = Infinity,
): string {
  const { drafts, baseNet, verdict, challenge, approvers, questions } = report;
  const formatApprover = ({
    people,
    signed,
    ...step
  }: DraftReport["approvers"][number]): string => {
    const reassignmentNote = signed?.reassignedBy
      ? `, reassigned by ${getPersonName(signed.reassignedBy, workspace)}`
      : "";
    const signerText = signed
      ? `signed by ${getPersonName(signed.by, workspace)}${reassignmentNote}`
      : formatNameAlternatives(people, workspace);
    return signerText ? `${describeStep(step)}: ${signerText}` : describeStep(step);
  };
  const paragraphs = [
    ...drafts.map((draft) => formatDraft(draft, maxLines)),
    baseNet && drafts.length > 0
      ? [`Net in all: ${formatMoney(baseNet, workspace.settings.currency)}`]
      : [],
    verdict
      ? [
          `Verdict: ${verdict.outcome}. ${OUTCOME_LABELS[verdict.outcome]}.`,
          ...verdict.findings.map(
            ({ code, message }) => `  [${FINDING_SEVERITY[code]}] ${code}: ${message}`,
          ),
        ]
      : [],
    challenge ? formatChallenge(challenge).map((line, index) => (index ? `  ${line}` : line)) : [],
    approvers.length > 0
      ? [
          "Signatures, in order",
          ...approvers.map((step, index) => `  ${index + 1}. ${formatApprover(step)}`),
        ]
      : [],
    ...questions.map(({ id, text, choices = [] }) => [
      `Question (${id}): ${text}`,
      ...choices.map(({ answer, label }) => `  ${answer}: ${label}`),
    ]),
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(toSingleLine).join("\n"))
    .join("\n\n");
}
