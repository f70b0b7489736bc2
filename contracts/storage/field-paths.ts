// Exact comparison of two types. Assignability is not enough: it ignores an extra optional field,
// and the compiler assumes that deeply nested mapped types, such as zod's, are related.

/** Separates the variants of a union by the discriminators that stored types use. */
type VariantTag<Value> = Value extends
  | { type: infer Tag extends string }
  | { kind: infer Tag extends string }
  | { outcome: infer Tag extends string }
  ? string extends Tag
    ? ""
    : `<${Tag}>`
  : "";

type KeyName<Key> = string extends Key ? "*" : Key & (string | number);

type LeafName<Value> = string extends Value
  ? "string"
  : number extends Value
    ? "number"
    : `'${Value & (string | number | boolean | null)}'`;

/** One string literal for each leaf, optional field and enum value, such as `.lines[].net: string`. */
type FieldPaths<Value, Path extends string = ""> = unknown extends Value
  ? `${Path}: unknown`
  : Value extends undefined
    ? `${Path}?`
    : Value extends readonly unknown[]
      ? number extends Value["length"]
        ? FieldPaths<Value[number], `${Path}[]`>
        : { [Index in keyof Value]: FieldPaths<Value[Index], `${Path}[${KeyName<Index>}]`> }[number]
      : Value extends object
        ? {
            [Key in keyof Value]-?: FieldPaths<
              Value[Key],
              `${Path}${VariantTag<Value>}.${KeyName<Key>}`
            >;
          }[keyof Value]
        : `${Path}: ${LeafName<Value>}`;

type FieldDifference<First, Second> =
  | Exclude<FieldPaths<First>, FieldPaths<Second>>
  | Exclude<FieldPaths<Second>, FieldPaths<First>>;

/** `unknown` if the types have the same fields. Otherwise, a type that lists those that differ. */
export type RequireSameFields<First, Second> = [FieldDifference<First, Second>] extends [never]
  ? unknown
  : { mismatchedFields: FieldDifference<First, Second> & string };
