// The supplier's pricing logic. To quote from another system, replace this file.
import { readFile } from "node:fs/promises";
import { parse } from "csv-parse/sync";
import * as z from "zod";

const VALID_FOR_DAYS = 30;

export const QuoteRequest = z.object({
  currency: z.string(),
  lines: z.array(z.object({ item: z.string(), quantity: z.string() })).max(1000),
});
export type QuoteRequest = z.infer<typeof QuoteRequest>;

export interface Quote {
  reference: string;
  currency: string;
  validUntil: string;
  lines: { item: string; quantity: string; unitPrice: string }[];
}

const PriceRow = z.object({
  item: z.string(),
  "from quantity": z.coerce.number(),
  price: z.string().regex(/^\d+(\.\d+)?$/),
  currency: z.string(),
});

/** Quotes each line that has a price in the file, at the highest break that its `quantity` reaches. */
export async function createQuote(
  file: string,
  { currency, lines }: QuoteRequest,
  reference: string,
): Promise<Quote> {
  const rows = PriceRow.array()
    .parse(
      parse(await readFile(file), { columns: true, bom: true, trim: true, skipEmptyLines: true }),
    )
    .filter((row) => row.currency === currency)
    .toSorted((a, b) => b["from quantity"] - a["from quantity"]);
  const today = Temporal.Instant.fromEpochMilliseconds(Date.now())
    .toZonedDateTimeISO("UTC")
    .toPlainDate();
  const priceBreaksByItem = Map.groupBy(rows, ({ item }) => item);
  return {
    reference,
    currency,
    validUntil: today.add({ days: VALID_FOR_DAYS }).toString(),
    lines: lines.flatMap(({ item, quantity }) => {
      const row = priceBreaksByItem
        .get(item)
        ?.find((priceBreak) => Number(quantity) >= priceBreak["from quantity"]);
      return row ? [{ item, quantity, unitPrice: row.price }] : [];
    }),
  };
}
