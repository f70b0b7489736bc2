// Schemas for the scalar values that all contracts share.
import Big from "big.js";
import iso4217 from "currency-codes";
import * as z from "zod";
import { VALUE_MESSAGES } from "./invalid-input.ts";

/** Allows any real price or quantity, but bounds the digits so that arithmetic stays fast. */
const PLAIN_DECIMAL = /^-?\d{1,15}(\.\d{1,12})?$/;

/** An exact decimal, represented as a string. The input may also be a JSON number. */
const Decimal = z
  .union([z.string().trim(), z.number().transform((number) => new Big(number).toFixed())], {
    error: ({ input }) => (input === undefined ? "is missing" : VALUE_MESSAGES.number),
  })
  .pipe(z.string().regex(PLAIN_DECIMAL, { error: VALUE_MESSAGES.number, abort: true }));

export const PositiveDecimal = Decimal.refine(
  (value) => new Big(value).gt(0),
  VALUE_MESSAGES.positive,
);
export const NonNegativeDecimal = Decimal.refine(
  (value) => !value.startsWith("-"),
  VALUE_MESSAGES.nonNegative,
);

const createPercentageSchema = (maxPercent: number, message: string): typeof NonNegativeDecimal =>
  NonNegativeDecimal.refine((value) => new Big(value).lte(maxPercent), message);

export const TaxRate = createPercentageSchema(50, VALUE_MESSAGES.taxRate);
export const Discount = createPercentageSchema(100, VALUE_MESSAGES.discount);

/** A computed amount. It needs no upper bound, because it is a product of bounded values. */
export const Amount = z.string().regex(/^-?\d+(\.\d+)?$/);

/** Each currency's decimal places, from ISO 4217. `Intl` reports print conventions, which differ. */
export const MINOR_UNITS = new Map(iso4217.data.map(({ code, digits }) => [code, digits]));

export const Currency = z
  .string()
  .trim()
  .toUpperCase()
  .refine((code) => MINOR_UNITS.has(code), VALUE_MESSAGES.currency);

export const IsoDate = z.iso.date(VALUE_MESSAGES.date);
export const Timestamp = z.iso.datetime();
export const Digest = z.hash("sha256");

/** Builds the schema of user-entered text: trimmed, non-empty and at most `maxLength` characters. */
export const createTextSchema = (maxLength: number): z.ZodString =>
  z
    .string()
    .overwrite((value) => value.toWellFormed())
    .trim()
    .min(1, "can't be empty")
    .max(maxLength, `can't be over ${maxLength} characters`);

/** The name or id of a person, supplier, item or cost centre in the workspace. */
export const Name = createTextSchema(200);
