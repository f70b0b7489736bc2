// Format 1 of the purchasing ledgers and the backfill ledger. Frozen.
import * as z from "zod";
import { boolean, number, optionalNumber, optionalString, string, strings } from "./primitives.ts";

export const OrderedAmountsV1 = z.lazy(() =>
  z.array(z.object({ first: string, last: string, amount: string })),
);

export const CommitmentsV1 = z.lazy(() =>
  z.object({
    holds: z.record(string, z.tuple([string, string, number])),
    ordered: OrderedAmountsV1,
    parts: z
      .record(
        string,
        z.object({ version: number, held: z.record(string, string), ordered: OrderedAmountsV1 }),
      )
      .optional(),
    version: optionalNumber,
  }),
);

export const TrackRecordV1 = z.lazy(() =>
  z.object({
    asked: number,
    valid: number,
    recent: z.array(z.object({ id: string, at: string, valid: boolean })),
    delisted: z.object({ id: string, at: string }).optional(),
  }),
);

export const BackfillProgressV1 = z.lazy(() =>
  z.record(
    string,
    z.object({
      version: number,
      cursor: optionalString,
      isComplete: boolean,
      failedJobIds: strings,
    }),
  ),
);
