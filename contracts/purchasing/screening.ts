// Policy's sanctions screening results, and the clearances that people have recorded.
import * as z from "zod";
import { Digest, IsoDate, Name, Timestamp } from "../values.ts";

/** One person's statement that a hit is a false positive. */
export const Clearance = z.object({
  /** The `key` of the hit. */
  hit: Digest,
  by: Name,
  at: Timestamp,
  reason: z.string(),
  /** The id of the request on which the clearance was recorded. */
  request: z.string(),
});
export type Clearance = z.infer<typeof Clearance>;

export const ListHit = z.strictObject({
  /** The name that was screened: the supplier's, or a parent company's. */
  screened: z.string(),
  result: z.enum(["possible", "match"]),
  list: z.string(),
  id: z.string(),
  name: z.string(),
  why: z.string(),
});

export const SupplierHit = ListHit.extend({
  /** Changes when the list entry, the supplier's name or the supplier's country changes. */
  key: Digest,
  supplier: Name,

  clearances: z.array(Clearance),
  isCleared: z.boolean(),
});
export type SupplierHit = z.infer<typeof SupplierHit>;

export const ScreeningResult = z.strictObject({
  lists: z.array(
    z.strictObject({
      name: z.string(),
      /** A list that is a workspace file has neither `day` nor `fetchedAt`. */
      day: IsoDate.optional(),
      fetchedAt: Timestamp.optional(),
      entries: z.int(),
      /** The S3 key of the list version, which ends in its digest. */
      object: z.string().optional(),
    }),
  ),
  names: z.array(z.string()),
  hits: z.array(SupplierHit),
});
export type ScreeningResult = z.infer<typeof ScreeningResult>;
