// The opaque `next` value of a paginated list: JSON in base64url.
import type * as z from "zod";
import { InvalidInputError } from "../../contracts/invalid-input.ts";

export const encodeCursor = (position: unknown): string =>
  Buffer.from(JSON.stringify(position)).toString("base64url");

/**
 * `cursor` is client input, so this throws `InvalidInputError` if it is
 * malformed or fails `schema`.
 */
export function decodeCursor<T>(cursor: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new InvalidInputError("next is not from this list. Start again without it.");
  }
}
