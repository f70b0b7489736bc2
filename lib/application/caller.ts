import { HttpError } from "../../contracts/api/http-error.ts";
import type { Person } from "../../contracts/workspace/tables.ts";
import type { CurrentContext } from "../purchasing/request/selectors.ts";
import { memoizePerWorkspace } from "../purchasing/workspace/workspace-index.ts";
import { loadCurrentContext } from "./current-context.ts";

/** The authenticated person and the current workspace. Every operation takes one. */
export interface Caller extends CurrentContext {
  person: Person;
  bundle: string;
}

const getPeopleByEmail = memoizePerWorkspace(
  ({ people }) => new Map(people.map((person) => [person.email, person])),
);

/**
 * Addresses in people.csv are ASCII. Some non-ASCII characters lower-case to ASCII, and could then
 * match another person's address.
 */
const PRINTABLE_ASCII_PATTERN = /^[ -~]+$/;

/** Resolves a validated token's claims to a person. The email address must be verified. */
export async function authenticateCaller({
  email,
  email_verified,
}: Record<string, unknown>): Promise<Caller> {
  // API Gateway converts every claim to a string.
  if (
    typeof email !== "string" ||
    !PRINTABLE_ASCII_PATTERN.test(email) ||
    String(email_verified) !== "true"
  ) {
    throw new HttpError(401, "Send an ID token with a verified e-mail address.");
  }
  const context = await loadCurrentContext();
  const person = getPeopleByEmail(context.workspace).get(email.toLowerCase());
  if (!person) throw new HttpError(403, `${email} is not in people.csv.`);
  return { ...context, person };
}
