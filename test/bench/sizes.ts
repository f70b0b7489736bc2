// The small and the large company on which every command, route and page is timed.
import { createWorkspace } from "./company.ts";

export const SIZES = {
  small: { lines: 2, jobs: 10, tables: { items: 10 } },
  large: {
    lines: 1000,
    jobs: 2000,
    tables: { items: 50_000, people: 5000, suppliers: 2000, blockedParties: 20_000 },
  },
};

export type SizedWorkspace = (typeof SIZES)[keyof typeof SIZES] & { directory: string };

/** By name, a duration in milliseconds or the reason why it was not measured. */
export type Timings = Record<string, number | string>;

/** Runs `collectTimings` on both sizes, and returns one figure per name with both durations. */
export async function measureBothSizes(collectTimings: (size: SizedWorkspace) => Promise<Timings>) {
  const measureSize = (size: (typeof SIZES)[keyof typeof SIZES]) =>
    collectTimings({ ...size, directory: createWorkspace(size.tables) });
  const [small, large] = [await measureSize(SIZES.small), await measureSize(SIZES.large)];
  const toFigureValue = (timing: number | string) =>
    typeof timing === "number" ? Math.round(timing) : undefined;
  return Object.keys(small).map((measure) => ({
    measure,
    value: toFigureValue(small[measure]),
    large: toFigureValue(large[measure]),
    unit: "ms",
    note: [small[measure], large[measure]].find((timing) => typeof timing === "string"),
  }));
}
