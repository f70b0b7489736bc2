// Determines who can propose and sign a workspace change, based on the active workspace.
import type { Person } from "../../../contracts/workspace/tables.ts";
import type { FileChangeCounts } from "../../../contracts/workspace/workspace-changes.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { normalizeName } from "../../values/names.ts";

const SIGNING_ROLES = ["finance", "owner"];
const PROPOSING_ROLES = ["buyer", "lead", ...SIGNING_ROLES];

export const canProposeChanges = ({ roles }: Person): boolean =>
  roles.some((role) => PROPOSING_ROLES.includes(role));

export const canSignChanges = ({ roles }: Person): boolean =>
  roles.some((role) => SIGNING_ROLES.includes(role));

/** A buyer can change the catalogue, and no other file, without a second person's signature. */
export const needsNoSignature = ({ roles }: Person, files: readonly FileChangeCounts[]): boolean =>
  roles.includes("buyer") && files.every(({ file }) => file === "catalogue.csv");

/** Whether two people remain: one to propose a change and another to sign it. */
export const hasProposerAndSigner = ({ people }: Workspace): boolean =>
  people.some(canSignChanges) && people.filter(canProposeChanges).length > 1;

/** Returns a lookup of each person's signing privileges by id. */
function createPrivilegeLookup({ people, budgets }: Workspace): (id: string) => string[] {
  const grants = [
    ...people.flatMap(({ id, roles, manager, deputy }) => [
      ...roles.map((role) => [id, `role ${role}`]),
      [manager, `manager of ${id}`],
      [deputy, `deputy of ${id}`],
    ]),
    ...budgets.map(({ owner, costCentre, from }) => [
      owner,
      `budget ${normalizeName(costCentre)} ${from}`,
    ]),
  ];
  const grantsByPerson = Map.groupBy(grants, ([personId]) => personId);
  return (id) => (grantsByPerson.get(id) ?? []).map(([, privilege = ""]) => privilege);
}

export type Identity = { id: string; email?: string };

/** Matches on either `id` or `email`, because one of them may have been changed. */
export const isSamePerson = (left: Identity, right: Identity): boolean =>
  left.id === right.id || left.email === right.email;

/**
 * Lists who can sign the change. The proposer never can, and a person who gains a privilege from it
 * can only if nobody else can.
 */
export function listChangeSigners(
  proposer: Identity,
  current: Workspace,
  proposed: Workspace,
): string[] {
  const [getCurrentPrivileges, getProposedPrivileges] = [
    createPrivilegeLookup(current),
    createPrivilegeLookup(proposed),
  ];
  function hasNewPrivilege(person: Person): boolean {
    const currentPrivileges = new Set(getCurrentPrivileges(person.id));
    return proposed.people
      .filter((proposedPerson) => isSamePerson(person, proposedPerson))
      .some(({ id }) =>
        getProposedPrivileges(id).some((privilege) => !currentPrivileges.has(privilege)),
      );
  }
  const eligibleSigners = current.people.filter(
    (person) => canSignChanges(person) && !isSamePerson(person, proposer),
  );
  const impartialSigners = eligibleSigners.filter((person) => !hasNewPrivilege(person));
  return (impartialSigners.length > 0 ? impartialSigners : eligibleSigners).map(({ id }) => id);
}
