/** How a file or locale writes ambiguous numbers and dates. */
export type Convention = "decimalPoint" | "decimalComma" | "dayFirst" | "monthFirst";

/** A text's value under each convention that can parse it: `1,500` has two values. */
export type Interpretations = Partial<Record<Convention, string>>;

/** Returns the value under `convention` if there is one, otherwise all distinct values. */
export function listPossibleValues(
  interpretations: Interpretations,
  convention?: Convention,
): string[] {
  const preferredValue = convention && interpretations[convention];
  return preferredValue ? [preferredValue] : [...new Set(Object.values(interpretations))];
}

/** Returns the conventions implied by `samples` that parse only one way: `13,75`, `31/05`. */
export function inferConventions(samples: Iterable<Interpretations>): Convention[] {
  const conventions = new Set<Convention>();
  for (const interpretations of samples) {
    const [convention, alternative] = Object.keys(interpretations) as Convention[];
    if (convention && !alternative) conventions.add(convention);
  }
  return [...conventions];
}
