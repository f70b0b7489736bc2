// Format 1 of sanctions lists and exchange rates. Frozen.
import * as z from "zod";
import { optionalNumber, optionalString, string, strings } from "./primitives.ts";

export const ListedPartiesV1 = z.lazy(() =>
  z.array(
    z.object({
      list: string,
      id: string,
      names: strings,
      weakNames: strings.optional(),
      kind: z.enum(["company", "person", "vessel", "aircraft"]).optional(),
      country: optionalString,
    }),
  ),
);

export const EuroRatesV1 = z.lazy(() => z.array(z.object({ currency: string, rate: string })));

export const EditionV1 = z.lazy(() =>
  z.object({
    name: string,
    fetchedAt: optionalString,
    day: optionalString,
    size: optionalNumber,
    object: optionalString,
  }),
);

export const FeedRecordV1 = z.lazy(() =>
  z.object({ name: string, triedAt: string, edition: EditionV1.optional() }),
);
