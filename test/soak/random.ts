import { hash } from "node:crypto";

/** Creates a generator whose sequence depends only on `seedParts`, and not on other generators. */
export function createRandom(...seedParts: (string | number)[]) {
  let drawCount = 0;
  const drawFraction = () =>
    hash("sha256", `${seedParts.join()} ${drawCount++}`, "buffer").readUInt32BE() / 2 ** 32;
  const drawInteger = (count: number) => Math.floor(drawFraction() * count);
  return {
    drawFraction,
    drawInteger,
    drawBoolean: (probability: number) => drawFraction() < probability,
    pickItem: <T>(items: readonly T[]) => items[drawInteger(items.length)],
    /** Picks a key with a probability proportional to its weight. */
    pickWeighted<Key extends string>(weights: Record<Key, number>) {
      const entries = Object.entries<number>(weights);
      let remainingWeight = drawFraction() * entries.reduce((sum, [, weight]) => sum + weight, 0);
      return entries.find(([, weight]) => (remainingWeight -= weight) < 0)![0] as Key;
    },
  };
}

export type Random = ReturnType<typeof createRandom>;
