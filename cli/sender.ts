import { InvalidInputError } from "../contracts/invalid-input.ts";
import type { Workspace } from "../contracts/workspace/workspace.ts";

/**
 * Returns the id of the person with `idOrEmail`.
 * `source` is the option or file to name in an error.
 */
export function resolveRequesterId(
  { people }: Workspace,
  idOrEmail: string,
  source: string,
): string {
  const searchKey = idOrEmail.toLowerCase();
  const person = people.find(
    ({ id, email }) => id.toLowerCase() === searchKey || email === searchKey,
  );
  if (!person) throw new InvalidInputError(`${source}: ${idOrEmail} is not in people.csv`);
  return person.id;
}
