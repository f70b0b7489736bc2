// Daily model spend, shared by all jobs and limited both in total and per person.
import type { Limits } from "../../contracts/governance/limits.ts";
import type {
  GovernanceEvent,
  Hold,
  LedgerType,
  NotificationEvent,
} from "../../contracts/governance/state.ts";
import { DailySpendV1 } from "../../contracts/storage/format-1/governance.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { addMilliseconds, MINUTE_MS } from "../values/time.ts";
import { MICRODOLLARS_PER_DOLLAR } from "./budget.ts";
import type { GovernanceContext } from "./context.ts";

interface PersonSpend {
  person: string;
  microdollars: number;
}

export interface DailySpend {
  spent: PersonSpend[];
  /** The reservation of each running task, by task id. */
  holds: Record<string, PersonSpend>;
  /** The job that reports each limit exceeded today, so that only one job does. */
  told: Record<string, string>;
}
export const DailySpend: LedgerType<DailySpend> = {
  ...defineStoredType("model spend ledger", DailySpendV1).bindTo<DailySpend>(),
  createEmpty: () => ({ spent: [], holds: {}, told: {} }),
};

export const buildSpendLedgerKey = (day: string): string => `model-spend/${day}`;

const SCOPES = ["spendPerDay", "spendPerPersonPerDay"] as const;
type Scope = (typeof SCOPES)[number];

const sumSpend = (entries: readonly PersonSpend[], scope: Scope, person: string): number =>
  entries
    .filter((entry) => scope === "spendPerDay" || entry.person === person)
    .reduce((sum, entry) => sum + entry.microdollars, 0);

/** Returns the first daily limit whose `level` the sum of `entries` exceeds. */
const findExceededScope = (
  entries: readonly PersonSpend[],
  person: string,
  limits: Limits,
  level: "target" | "hard",
): Scope | undefined =>
  SCOPES.find(
    (scope) =>
      sumSpend(entries, scope, person) >
      Math.round((limits[scope][level] ?? Infinity) * MICRODOLLARS_PER_DOLLAR),
  );

/** Adds a reservation for `task`, unless spend plus all reservations would exceed a hard limit. */
function addReservation(
  ledger: DailySpend,
  task: string,
  entry: PersonSpend,
  limits: Limits,
): DailySpend {
  const reservations = { ...ledger.holds, [task]: entry };
  const exceededScope = findExceededScope(
    [...ledger.spent, ...Object.values(reservations)],
    entry.person,
    limits,
    "hard",
  );
  return exceededScope ? ledger : { ...ledger, holds: reservations };
}

/**
 * Replaces the reservation of `task` with its actual spend.
 * A task with no reservation is already settled.
 */
export function settleReservation(
  ledger: DailySpend,
  task: string,
  microdollars: number,
): DailySpend {
  const { [task]: reservation, ...reservations } = ledger.holds;
  if (!reservation) return ledger;
  const { person } = reservation;
  const personTotal = {
    person,
    microdollars: sumSpend(ledger.spent, "spendPerPersonPerDay", person) + microdollars,
  };
  return {
    ...ledger,
    holds: reservations,
    spent: [...ledger.spent.filter((entry) => entry.person !== person), personTotal],
  };
}

const formatScope = (scope: Scope, person: string): string =>
  scope === "spendPerDay" ? "everyone" : person;

/** Returns `event` only to the first job that reports it today for `subject`. */
async function deduplicateNotification(
  event: NotificationEvent,
  subject: string,
  { ledgers, today, job }: GovernanceContext,
): Promise<GovernanceEvent[]> {
  const key = `${event.type}/${event.code}/${subject}`;
  const { told: reportingJobs } = await ledgers.update(
    buildSpendLedgerKey(today),
    DailySpend,
    (ledger) => ({
      ...ledger,
      told: { [key]: job, ...ledger.told },
    }),
  );
  return reportingJobs[key] === job ? [event] : [];
}

/**
 * Reserves `microdollars` of today's spend for `task`,
 * or returns in `queued` how long the job must wait.
 */
export async function reserveSpend(
  task: string,
  microdollars: number,
  context: GovernanceContext,
): Promise<{ queued?: Hold; events: GovernanceEvent[] }> {
  const { ledgers, today, tomorrow, now, person, limits } = context;
  const entry = { person, microdollars };
  const ledger = await ledgers.update(buildSpendLedgerKey(today), DailySpend, (current) =>
    addReservation(current, task, entry, limits),
  );
  if (ledger.holds[task]) {
    const code = findExceededScope(ledger.spent, person, limits, "target");
    if (!code) return { events: [] };
    const message = `Model spend on ${today} for ${formatScope(code, person)} is past the target of $${limits[code].target}.`;
    return {
      events: await deduplicateNotification(
        { type: "warning", code, message },
        formatScope(code, person),
        context,
      ),
    };
  }
  const code = findExceededScope([...ledger.spent, entry], person, limits, "hard");
  if (!code) {
    const reason = "What is left of today's model spend is reserved by other jobs.";
    return {
      queued: {
        status: "held",
        code: "spend-reserved",
        reason,
        until: addMilliseconds(now, MINUTE_MS),
      },
      events: [],
    };
  }
  const message = `Model spend on ${today} for ${formatScope(code, person)} has reached the limit of $${limits[code].hard}. Jobs that need a model start again the next day.`;
  return {
    queued: { status: "held", code, reason: message, until: tomorrow },
    events: await deduplicateNotification(
      { type: "alert", code, message },
      formatScope(code, person),
      context,
    ),
  };
}
