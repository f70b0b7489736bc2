// Versioned storage: a chain of storage schemas and upcasters that ends in a domain type.
import type * as z from "zod";
import { computeDigest, toCanonicalJson } from "../digest.ts";
import type { RequireSameFields } from "./field-paths.ts";

export interface StoredType<Value> {
  /** The current format, which every write uses. */
  readonly format: number;
  /** Validates `stored` against the schema of `format`, and upcasts it. */
  read(stored: unknown, format: unknown): Value;
  /** Upcasts without validation. Only for a large value whose digest has been verified. */
  readVerified(stored: unknown, format: unknown): Value;
  /** Validates `value` against the current storage schema, and returns it unchanged. */
  write(value: Value): Value;
  /** Reads a row by its `format` attribute, and drops attributes that the schema lacks. */
  fromRow(row: Record<string, unknown>): Value;
  /** The validated fields of `value`, and the `format` attribute. */
  toRow(value: Value): Value & { format: number };
  /** `value` in the oldest format from which upcasting restores it exactly. */
  toOldestFormat(value: Value): { format: number; stored: unknown };
  /** A digest that adding a format does not change. Different values have different digests. */
  computeStableDigest(value: Value): string;
}

/** Pure, deterministic conversions between a format and the one before it. */
interface Migration<Previous, Next> {
  upcast(previous: Previous): Next;
  /**
   * The inverse of `upcast`, for `toOldestFormat`. Without it, added fields are dropped, so it is
   * needed only if `upcast` renames, removes or converts a field.
   */
  downcast?(next: Next): Previous;
}

interface FormatChain<Current> {
  addFormat<Next>(
    schema: z.ZodType<Next>,
    migration: Migration<Current, NoInfer<Next>>,
  ): FormatChain<Next>;
  /** Compiles only if the last storage schema has exactly the fields of `Domain`. */
  bindTo<Domain>(this: RequireSameFields<Current, Domain>): StoredType<Domain>;
}

interface Format extends Migration<unknown, unknown> {
  schema: z.ZodType;
}

export class UnknownFormatError extends Error {
  override readonly name = "UnknownFormatError";
}

function createStoredType<Value>(name: string, formats: readonly Format[]): StoredType<Value> {
  const currentFormat = formats.length;

  function getFormat(format: unknown): Format {
    const definition = typeof format === "number" ? formats[format - 1] : undefined;
    if (definition) return definition;
    throw new UnknownFormatError(
      `The stored ${name} has format ${String(format)}, but the newest format that this version of countersign reads is ${currentFormat}. Deploy the version that wrote it, or a later one.`,
    );
  }

  function validate(stored: unknown, format: unknown): unknown {
    const { data, error } = getFormat(format).schema.safeParse(stored);
    if (!error) return data;
    const issues = error.issues
      .slice(0, 3)
      .map((issue) => `${issue.path.join(".")}: ${issue.message}`);
    throw new Error(`The ${name} does not match format ${String(format)}: ${issues.join("; ")}`, {
      cause: error,
    });
  }

  function upcast(stored: unknown, format: unknown): Value {
    getFormat(format);
    // `bindTo` has checked that the last format's type is `Value`.
    return formats
      .slice(Number(format))
      .reduce((value, next) => next.upcast(value), stored) as Value;
  }

  function read(stored: unknown, format: unknown): Value {
    const value = upcast(validate(stored, format), format);
    // This catches an upcaster that omits a field, and drops fields that the current format lacks.
    return format === currentFormat ? value : (validate(value, currentFormat) as Value);
  }

  function write(value: Value): Value {
    validate(value, currentFormat);
    return value;
  }

  function toOldestFormat(value: Value): { format: number; stored: unknown } {
    let oldest: { format: number; stored: unknown } = { format: currentFormat, stored: value };
    for (let format = currentFormat - 1; format >= 1; format -= 1) {
      const candidate = getFormat(format + 1).downcast?.(oldest.stored) ?? oldest.stored;
      const { success, data: stored } = getFormat(format).schema.safeParse(candidate);
      // The round trip keeps a digest of `stored` from covering any other value.
      if (!success || toCanonicalJson(read(stored, format)) !== toCanonicalJson(value)) break;
      oldest = { format, stored };
    }
    return oldest;
  }

  return {
    format: currentFormat,
    read,
    readVerified: upcast,
    write,
    fromRow: (row) => read(row, row.format),
    toRow: (value) => ({ ...write(value), format: currentFormat }),
    toOldestFormat,
    computeStableDigest(value) {
      const { format, stored } = toOldestFormat(value);
      // Later formats include their number, because equal bytes may mean something else in each.
      return computeDigest(format === 1 ? stored : { format, stored });
    },
  };
}

const createChain = <Current>(name: string, formats: readonly Format[]): FormatChain<Current> => ({
  addFormat: (schema, migration) => createChain(name, [...formats, { schema, ...migration }]),
  bindTo: () => createStoredType(name, formats),
});

/** Starts a chain at format 1. `name` appears in error messages. See docs/storage.md. */
export const defineStoredType = <First>(
  name: string,
  schema: z.ZodType<First>,
): FormatChain<First> => createChain(name, [{ schema, upcast: (stored) => stored }]);
