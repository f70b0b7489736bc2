import { type Resource, Usage } from "../../contracts/governance/envelope.ts";

export const RESOURCES = Object.keys(Usage.shape) as Resource[];

/** Applies `merge` to each resource's amounts. Zeros are omitted, to keep records small. */
function combineUsage(a: Usage, b: Usage, merge: (a: number, b: number) => number): Usage {
  const amounts = RESOURCES.map(
    (resource) => [resource, merge(a[resource] ?? 0, b[resource] ?? 0)] as const,
  );
  return Object.fromEntries(amounts.filter(([, amount]) => amount > 0));
}

export const addUsage = (a: Usage, b: Usage): Usage => combineUsage(a, b, (x, y) => x + y);
/** Subtracts `b` from `a`, clamping each resource at zero. */
export const subtractUsage = (a: Usage, b: Usage): Usage => combineUsage(a, b, (x, y) => x - y);
/** Returns the smaller amount of each resource. */
export const clampUsage = (a: Usage, b: Usage): Usage => combineUsage(a, b, Math.min);

/** Returns the first resource for which `usage` exceeds `budget`. */
export const findExceededResource = (usage: Usage, budget: Usage): Resource | undefined =>
  RESOURCES.find((resource) => (usage[resource] ?? 0) > (budget[resource] ?? 0));
