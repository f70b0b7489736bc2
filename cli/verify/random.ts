import { hash } from "node:crypto";

export interface Random {
  /** Returns an integer from `min` to `max`, inclusive. */
  pickInteger(min: number, max: number): number;
  pickItem<T>(items: readonly T[]): T | undefined;
}

/** Creates a generator whose sequence depends only on `seed`, on any machine. */
export function createRandom(seed: string): Random {
  let counter = 0;
  const pickInteger = (min: number, max: number): number =>
    min + (hash("sha256", `${seed} ${counter++}`, "buffer").readUInt32BE() % (max - min + 1));
  return {
    pickInteger,
    pickItem: (items) => (items.length > 0 ? items[pickInteger(0, items.length - 1)] : undefined),
  };
}
