import { getTableVariableName, type StoreName } from "../../contracts/storage/stores.ts";

/** Returns the environment variable `name`, which the stack sets. Throws if it is unset or empty. */
export function requireEnv(name: string): string {
  const value = process.env[name];
  if (!value)
    throw new Error(`${name} is not set: this function's role was not given that resource`);
  return value;
}

export const getTableName = (store: StoreName): string => requireEnv(getTableVariableName(store));
