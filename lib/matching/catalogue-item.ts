import * as z from "zod";
import { Name } from "../../contracts/values.ts";

export const CatalogueItem = z.object({ sku: Name, description: z.string() });
export type CatalogueItem = z.infer<typeof CatalogueItem>;
