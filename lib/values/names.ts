/** Trims and lower-cases `name`, and collapses its whitespace, for comparison. */
export const normalizeName = (name: string): string =>
  name.trim().toLowerCase().replaceAll(/\s+/g, " ");
