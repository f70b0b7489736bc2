// Determines which approval steps a draft needs, and who can sign each one.
import Big from "big.js";
import type { ApprovalChain } from "../../../contracts/job/summary.ts";
import type {
  ApprovalStep,
  DraftOrder,
  StepReassignment,
} from "../../../contracts/purchasing/draft.ts";
import type { Person } from "../../../contracts/workspace/tables.ts";
import type { ApprovalRule, Workspace } from "../../../contracts/workspace/workspace.ts";
import { isInDateRange } from "../../values/calendar.ts";
import { normalizeName } from "../../values/names.ts";
import { findBudget } from "../budget/budgets.ts";
import { memoizePerWorkspace } from "../workspace/workspace-index.ts";

/** Both delays are counted from when approval of the step is requested. */
export const REMINDER_WORKING_DAYS = 1;
export const ESCALATION_WORKING_DAYS = 3;

export interface Signer {
  person: string;
  /** The id of the person for whom `person` is substituting. */
  for?: string;
}

export const getPeopleById = memoizePerWorkspace(
  ({ people }) => new Map(people.map((person) => [person.id, person])),
);

/** Returns the person's name, or `id` if they are not in people.csv. */
export const getPersonName = (id: string, workspace: Workspace): string =>
  getPeopleById(workspace).get(id)?.name ?? id;

/**
 * Selects the steps whose rules match, in order. If none matches, a buyer signs, because every
 * draft needs a signature.
 */
export function selectApprovalSteps(
  rules: readonly ApprovalRule[],
  request: { drafts: readonly DraftOrder[]; baseNet: string; newSupplier: boolean },
): ApprovalStep[] {
  const matchesLabel = (actual = "", expected = actual): boolean =>
    normalizeName(actual) === normalizeName(expected);
  const lines = request.drafts.flatMap((draft) => draft.lines);
  const steps = rules.flatMap(
    ({ role, above, category, costCentre, newSupplier }): ApprovalStep[] => {
      const matchingLines = lines.filter(
        (line) =>
          matchesLabel(line.category, category) && matchesLabel(line.costCentre, costCentre),
      );
      if ((category ?? costCentre) && matchingLines.length === 0) return [];
      if (above !== undefined && new Big(request.baseNet).lte(above)) return [];
      if (newSupplier && !request.newSupplier) return [];
      if (role !== "budget-owner") return [{ role }];
      const costCentres = new Set(matchingLines.map((line) => line.costCentre));
      return [...costCentres].map((centre) => ({ role, costCentre: centre }));
    },
  );
  return steps.length > 0 ? steps : [{ role: "buyer" }];
}

type ChainStep = ApprovalChain["steps"][number];

/** Returns `steps`, with `handedTo` set from each step's latest reassignment. */
export const applyReassignments = (
  steps: readonly ApprovalStep[],
  reassignments: readonly StepReassignment[],
): ChainStep[] =>
  steps.map((step, index) => {
    const lastReassignment = reassignments.findLast(
      (reassignment) => reassignment.step === index + 1 && reassignment.role === step.role,
    );
    return lastReassignment ? { ...step, handedTo: lastReassignment.to } : step;
  });

/** Returns the step's assignee. If they have left people.csv, the step reverts to its usual signers. */
export const findAssignee = ({ handedTo }: ChainStep, workspace: Workspace): string | undefined =>
  getPeopleById(workspace).get(handedTo ?? "")?.id;

/** Finds the approver for `manager` or `budget-owner`, the two roles that people.csv does not list. */
export function findNamedApprover(
  step: ApprovalStep,
  chain: ApprovalChain,
  workspace: Workspace,
): string | undefined {
  if (step.role === "manager") return getPeopleById(workspace).get(chain.requester ?? "")?.manager;
  return step.costCentre && findBudget(workspace.budgets, step.costCentre, chain.day)?.owner;
}

function listPrimaryApprovers(
  step: ApprovalStep,
  chain: ApprovalChain,
  workspace: Workspace,
): Person[] {
  const isPersonalRole = step.role === "manager" || step.role === "budget-owner";
  const namedApproverId = findNamedApprover(step, chain, workspace);
  return workspace.people.filter(
    ({ id, roles }) =>
      id !== chain.requester &&
      (isPersonalRole ? id === namedApproverId : roles.includes(step.role)),
  );
}

const isAway = ({ awayFrom, awayUntil }: Person, today: string): boolean =>
  Boolean(awayFrom ?? awayUntil) && isInDateRange(today, awayFrom, awayUntil);

/** Lists the step's primary approvers and their substitutes, in the order of people.csv. */
function listEligibleSigners(
  step: ChainStep,
  chain: ApprovalChain,
  workspace: Workspace,
  today: string,
): Signer[] {
  const { requester, stage } = chain;
  // An assignee has no substitute. Otherwise a lead could reassign a step to someone whose deputy
  // they are, and sign it themselves.
  const assignee = findAssignee(step, workspace);
  if (assignee) return [{ person: assignee }];
  const primaryApprovers = listPrimaryApprovers(step, chain, workspace);
  const findSubstitute = (person: Person): string | undefined => {
    const deputy = person.deputy === requester ? undefined : person.deputy;
    if (stage === "escalated") return deputy ?? person.manager;
    return isAway(person, today) ? deputy : undefined;
  };
  const principalBySigner = new Map<string | undefined, Signer["for"]>([
    ...primaryApprovers.map((person) => [findSubstitute(person), person.id] as const),
    ...primaryApprovers.map((person) => [person.id, undefined] as const),
  ]);
  return workspace.people
    .filter(({ id }) => principalBySigner.has(id) && id !== requester)
    .map(({ id }) => ({ person: id, for: principalBySigner.get(id) }));
}

/** Whether `personId` is a primary approver of `step`, or a substitute once it is escalated. */
export function isEligibleSigner(
  personId: string,
  step: ApprovalStep,
  { requester, day }: Pick<ApprovalChain, "requester" | "day">,
  workspace: Workspace,
): boolean {
  const chain: ApprovalChain = {
    requester,
    day,
    steps: [],
    signedBy: [],
    editors: [],
    stage: "escalated",
  };
  return listEligibleSigners(step, chain, workspace, day).some(
    (signer) => signer.person === personId,
  );
}

/** Lists who can sign the first unsigned step on `today`, in the order of people.csv. */
export function listNextSigners(
  chain: ApprovalChain,
  workspace: Workspace,
  today: string,
): Signer[] {
  const { steps, signedBy, editors } = chain;
  const [step, ...laterSteps] = steps.slice(signedBy.length);
  if (!step) return [];

  // An editor can sign only if someone else has signed, or can sign a later step.
  const isSoleSignerOfOwnEdit = (id: string): boolean =>
    editors.includes(id) &&
    signedBy.every((signer) => signer === id) &&
    laterSteps.every((laterStep) =>
      listEligibleSigners(laterStep, { ...chain, stage: "asked" }, workspace, today).every(
        ({ person }) => person === id,
      ),
    );
  const allowedSigners = listEligibleSigners(step, chain, workspace, today).filter(
    ({ person }) => !isSoleSignerOfOwnEdit(person),
  );

  // People who have not signed yet take precedence,
  // so that steps have different signers if possible.
  const newSigners = allowedSigners.filter(({ person }) => !signedBy.includes(person));
  return newSigners.length > 0 ? newSigners : allowedSigners;
}

const appendSignature = (chain: ApprovalChain, personId: string): ApprovalChain => ({
  ...chain,
  signedBy: [...chain.signedBy, personId],
  stage: "asked",
});

/**
 * Lists the 1-based steps that one approval by `personId` signs: the next step, and each
 * consecutive step that only they can sign.
 */
export function listStepsCoveredByApproval(
  personId: string,
  chain: ApprovalChain,
  workspace: Workspace,
  today: string,
): number[] {
  const nextChain = appendSignature(chain, personId);
  const signers = listNextSigners(nextChain, workspace, today);
  const isOnlySigner = signers.length === 1 && signers[0]?.person === personId;
  return [
    nextChain.signedBy.length,
    ...(isOnlySigner ? listStepsCoveredByApproval(personId, nextChain, workspace, today) : []),
  ];
}

/** Lists who could sign the step at `index`, regardless of who signs the other steps. */
export function listStepCandidates(
  index: number,
  chain: ApprovalChain,
  workspace: Workspace,
  today: string,
): Signer[] {
  const { steps, editors } = chain;
  const singleStepChain = {
    steps: steps.slice(index, index + 1),
    editors: steps.length > 1 ? [] : editors,
  };
  return listNextSigners({ ...chain, ...singleStepChain, signedBy: [] }, workspace, today);
}

/** Finds the first step that nobody would be able to sign. */
export function findUnsignableStep(
  chain: ApprovalChain,
  workspace: Workspace,
  today: string,
): ChainStep | undefined {
  const step = chain.steps[chain.signedBy.length];
  if (!step) return undefined;
  const signers = listNextSigners(chain, workspace, today).map(({ person }) => person);
  // `check` can run without a requester, whose manager is then unknown rather than missing.
  const fallbackSigner = chain.requester === undefined && step.role === "manager" ? "" : signers[0];
  const signer = signers.find((id) => !chain.editors.includes(id)) ?? fallbackSigner;
  return signer === undefined
    ? step
    : findUnsignableStep(appendSignature(chain, signer), workspace, today);
}

/** Describes who signs a step, for use in messages. */
export function describeStep({ role, costCentre }: ApprovalStep): string {
  if (role === "manager") return "the requester's manager";
  return role === "budget-owner" ? `the owner of the ${costCentre} budget` : role;
}
