// Plans the changes that make the user pool contain exactly the people in people.csv.
import { INVITATION_VALIDITY_DAYS } from "../../../contracts/api/sign-in.ts";
import type { Person } from "../../../contracts/workspace/tables.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import { DAY_MS } from "../../../lib/values/time.ts";

export interface Account {
  /** Lower case. It is also the account's username. */
  email: string;
  isEnabled: boolean;
  /** True while the invitation has not been accepted. */
  isInvited: boolean;
  /** `createdAt` and `modifiedAt` are in epoch milliseconds. */
  createdAt: number;
  modifiedAt: number;
}

export interface AccountSyncPlan {
  disable: string[];
  enable: string[];
  /** Accounts with an expired invitation. Cognito can't reset a password that was never set. */
  release: string[];
  invite: string[];
  /** Addresses whose invitation is deferred because it exceeds the daily quota. */
  deferred: string[];
}

/** Sorts people with a role first, then managers, deputies and budget owners: others wait for them. */
function sortByInvitationPriority({ people, budgets }: Workspace): Person[] {
  const approverIds = new Set([
    ...people.flatMap(({ manager, deputy }) => [manager, deputy]),
    ...budgets.map(({ owner }) => owner),
  ]);
  const getPriority = ({ id, roles }: Person): number =>
    roles.length > 0 ? 2 : Number(approverIds.has(id));
  return people.toSorted((a, b) => getPriority(b) - getPriority(a));
}

/**
 * Only an address with no account is invited, and no account is deleted,
 * so nobody is invited twice.
 */
export function planAccountSync(
  workspace: Workspace,
  accounts: readonly Account[],
  { now, invitationsADay }: { now: number; invitationsADay: number },
): AccountSyncPlan {
  const expectedEmails = new Set(sortByInvitationPriority(workspace).map(({ email }) => email));
  const selectEmails = (predicate: (account: Account) => boolean): string[] =>
    accounts.filter(predicate).map(({ email }) => email);
  const hasExpiredInvitation = ({ isInvited, modifiedAt }: Account): boolean =>
    isInvited && modifiedAt + INVITATION_VALIDITY_DAYS * DAY_MS <= now;

  const missingEmails = [...expectedEmails.difference(new Set(selectEmails(() => true)))];
  const sentTodayCount = selectEmails(({ createdAt }) => createdAt > now - DAY_MS).length;
  const remainingQuota = Math.max(invitationsADay - sentTodayCount, 0);
  return {
    disable: selectEmails(({ email, isEnabled }) => isEnabled && !expectedEmails.has(email)),
    enable: selectEmails(({ email, isEnabled }) => !isEnabled && expectedEmails.has(email)),
    release: selectEmails(
      (account) =>
        account.isEnabled && expectedEmails.has(account.email) && hasExpiredInvitation(account),
    ),
    invite: missingEmails.slice(0, remainingQuota),
    deferred: missingEmails.slice(remainingQuota),
  };
}
