import * as z from "zod";

const LimitValue = z.number().nonnegative("can't be negative");

/** Exceeding `target` raises a warning. `hard` can't be exceeded. */
type Limit = { hard: number; target?: number };

function createLimitSchema(
  hard: number,
  target?: number,
): z.ZodPrefault<z.ZodType<Limit, Partial<Limit>>> {
  const defaultTarget = target === undefined ? LimitValue.optional() : LimitValue.default(target);
  return z.strictObject({ target: defaultTarget, hard: LimitValue.default(hard) }).prefault({});
}

/** The limits that stop a runaway job. Spend is in US dollars, the currency of model prices. */
export const Limits = z.strictObject({
  tokens: createLimitSchema(250_000, 120_000),
  toolCalls: createLimitSchema(60),
  toolCallsPerTask: createLimitSchema(15, 8),
  workingHours: createLimitSchema(8, 2),
  a2aTasks: createLimitSchema(3, 1),
  spend: createLimitSchema(2, 1),
  spendPerDay: createLimitSchema(20, 10),
  spendPerPersonPerDay: createLimitSchema(2, 1),
  depth: createLimitSchema(2),
  handoffsInChain: createLimitSchema(8),
  handoffsInPair: createLimitSchema(2),
  replans: createLimitSchema(3, 1),
});
export type Limits = z.infer<typeof Limits>;

export const LimitName = Limits.keyof();
export type LimitName = z.infer<typeof LimitName>;

/** New hard limits for one job, set by an owner. */
export const RaisedLimits = z.partialRecord(LimitName, LimitValue);
export type RaisedLimits = z.infer<typeof RaisedLimits>;
