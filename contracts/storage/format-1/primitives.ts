// Format 1 is frozen: see docs/storage.md. Its schemas are lazy, so that a function builds only
// those that it uses.
import * as z from "zod";

export const string = z.string();
export const number = z.number();
export const boolean = z.boolean();
export const strings = z.array(string);
export const numbersByKey = z.record(string, number);
export const optionalString = string.optional();
export const optionalNumber = number.optional();
export const optionalTrue = z.literal(true).optional();
