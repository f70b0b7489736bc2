// Authenticates external systems that use client credentials. Each acts as one row of people.csv.
import { HttpError } from "../../../contracts/api/http-error.ts";
import {
  parseSystemClients,
  type SystemScope,
  toQualifiedScope,
} from "../../../contracts/api/sign-in.ts";
import type { Caller } from "../../../lib/application/caller.ts";
import { loadCurrentContext } from "../../../lib/application/current-context.ts";
import { getPeopleById } from "../../../lib/purchasing/approval/approval-chain.ts";
import { logger } from "../../../lib/runtime/observability.ts";

/** The required scope by operation id. An operation that is not listed is denied to systems. */
export const SYSTEM_SCOPE_BY_OPERATION = new Map<string, SystemScope>([
  ["submitRequest", "submit"],
  ["startUpload", "submit"],
  ["submitUpload", "submit"],
  ["listRequests", "read"],
  ["getRequest", "read"],
  ["getFile", "read"],
  ["listEvents", "read"],
  ["listOrders", "read"],
  ["listBudgets", "read"],
  ["getMe", "read"],
  ["getOpenApi", "read"],
]);

const systems = parseSystemClients(process.env.SYSTEMS);

/** Returns the caller that a system's token acts as, or undefined if the token is not a system's. */
export async function authenticateSystem(
  { client_id, scope }: Record<string, unknown>,
  operation: string,
): Promise<Caller | undefined> {
  const system = systems.find(({ client }) => client === client_id);
  if (!system) return undefined;
  const requiredScope = SYSTEM_SCOPE_BY_OPERATION.get(operation);
  if (!requiredScope)
    throw new HttpError(403, "A system may only submit and read. This takes a person.");
  if (!String(scope).split(" ").includes(toQualifiedScope(requiredScope)))
    throw new HttpError(403, `This takes the scope ${toQualifiedScope(requiredScope)}.`);

  const { name, actsAs } = system;
  const context = await loadCurrentContext();
  const person = getPeopleById(context.workspace).get(actsAs);
  if (!person) throw new HttpError(403, `${name} acts as ${actsAs}, who is not in people.csv.`);
  logger.info("Authenticated a system caller", { system: name, operation });
  return { ...context, person };
}
