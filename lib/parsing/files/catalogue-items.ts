import { InvalidInputError } from "../../../contracts/invalid-input.ts";
import { CatalogueItem } from "../../matching/catalogue-item.ts";
import { DESCRIPTION_COLUMN, SKU_COLUMN } from "./columns.ts";
import type { InputFile } from "./file.ts";
import { readTable } from "./table.ts";

/** Reads only the catalogue columns that matching needs: `sku` and `description`. */
export async function readCatalogueItems(file: InputFile): Promise<CatalogueItem[]> {
  const columns = [SKU_COLUMN, DESCRIPTION_COLUMN].map((column) => ({ ...column, required: true }));
  const rows = await readTable(file, columns, CatalogueItem);
  if (rows.length === 0) throw new InvalidInputError(`${file.name} has no items below its header`);
  return rows.map(({ values }) => values);
}
