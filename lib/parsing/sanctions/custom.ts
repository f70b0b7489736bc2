import * as z from "zod";
import type { InputFile } from "../files/file.ts";
import { type Column, readTable } from "../files/table.ts";
import type { RawListEntry } from "./entry.ts";

const COLUMNS: Column[] = [
  { field: "id", synonyms: ["reference", "ref", "code", "number"] },
  {
    field: "name",
    required: true,
    synonyms: ["legal name", "company name", "supplier name", "full name", "company", "supplier"],
  },
  { field: "country", synonyms: ["country code"] },
  { field: "aliases", synonyms: ["alias", "aka", "also known as", "other names"] },
];

const CustomListRow = z.object({
  id: z.string().optional(),
  name: z.string(),
  country: z.string().optional(),
  aliases: z.string().default(""),
});

/** Parses a company's own list of parties that it does not buy from. */
export async function parseCustomList(file: InputFile): Promise<RawListEntry[]> {
  return (await readTable(file, COLUMNS, CustomListRow)).map(({ row, values }) => ({
    id: values.id ?? `row ${row}`,
    names: [values.name, ...values.aliases.split(";")],
    ...(values.country && { country: values.country }),
  }));
}
