// Sanctions lists and exchange rates: external data that is downloaded and can become stale.
import * as z from "zod";
import { DEFAULT_FORMAT } from "../storage/stores.ts";
import { IsoDate, PositiveDecimal, Timestamp } from "../values.ts";

export const OFFICIAL_LISTS = ["ofac", "us", "eu", "uk", "un"] as const;
type OfficialList = (typeof OFFICIAL_LISTS)[number];

/** A data source that countersign downloads. */
export type Feed = OfficialList | "ecb";

export const isOfficialList = (name: string): name is OfficialList =>
  OFFICIAL_LISTS.some((listName) => listName === name);

/** A party on a sanctions list, with all of its listed names. */
export const ListedParty = z.strictObject({
  list: z.string(),
  id: z.string(),
  /** The primary name first. */
  names: z.array(z.string()).min(1),
  /** Aliases that the list itself marks as too weak to identify anyone. */
  weakNames: z.array(z.string()).optional(),
  kind: z.enum(["company", "person", "vessel", "aircraft"]).optional(),
  country: z.string().optional(),
});
export type ListedParty = z.infer<typeof ListedParty>;

/** The amount of `currency` that one euro buys. */
export const EuroRate = z.strictObject({
  currency: z.string().regex(/^[A-Z]{3}$/),
  rate: PositiveDecimal,
});
export type EuroRate = z.infer<typeof EuroRate>;

/** One version of a list or of the ECB's rates. A feed that was never downloaded has only `name`. */
export interface ListVersion<Entry = unknown> {
  /** A feed, or a file in the workspace. */
  name: string;
  /** A workspace file has neither `fetchedAt` nor `day`, so it never becomes stale. */
  fetchedAt?: string;
  /** The date from which age is counted: the ECB's own date, or else the download date in UTC. */
  day?: string;
  /** The number of entries. */
  size?: number;
  /** Omitted from a workspace snapshot, so that only functions that need the entries load them. */
  entries?: Entry[];
  /** The S3 key of the stored entries. */
  object?: string;
}

/** The path in the workspace directory at which `countersign lists update` saves `feed`. */
export const getFeedPath = (feed: Feed): string => `lists/${feed}.json`;

export const SavedListVersion = z.strictObject({
  format: z.literal(DEFAULT_FORMAT),
  name: z.string(),
  fetchedAt: Timestamp,
  day: IsoDate,
  size: z.int().min(1),
  entries: z.array(z.unknown()),
});
export type FeedDownload = Omit<z.infer<typeof SavedListVersion>, "format">;

/** A list may miss two daily downloads. */
const MAX_LIST_AGE_DAYS = 3;
/** The ECB's longest pause is five days, at Easter, and a download may be a day behind it. */
const MAX_RATES_AGE_DAYS = 7;

/** Returns the list version's age in days if it is stale, and otherwise `undefined`. */
export function getStaleAgeDays({ name, day }: ListVersion, today: string): number | undefined {
  const ageDays = Temporal.PlainDate.from(today).since(day ?? today).days;
  return ageDays > (name === "ecb" ? MAX_RATES_AGE_DAYS : MAX_LIST_AGE_DAYS) ? ageDays : undefined;
}

/** A configured sanctions list can't be loaded, so no supplier can pass screening. */
export class ListUnavailableError extends Error {
  override readonly name = "ListUnavailableError";
}
