// A client for VIES, the EU's gateway to its member states' VAT registers.
import * as z from "zod";
import type { Company, VatNumberQuery } from "../../../contracts/agents/research-tools.ts";
import { fetchRegistryJson, type RegistryConnection, RegistryUnavailableError } from "./request.ts";

const NO_VALUE = "---";
/** Every other error code concerns one member state, a rate limit or the submitted number. */
const OUTAGE_CODE = "SERVICE_UNAVAILABLE";

const ErrorCode = z.string().regex(/^[A-Z_]{1,60}$/);

/** VIES can report an outage with HTTP 200, in a body that resembles an invalid number. */
const ViesResponse = z.union([
  z.object({ errorWrappers: z.tuple([z.object({ error: ErrorCode })], z.unknown()) }),
  z.object({ valid: z.boolean(), name: z.string().nullish(), userError: ErrorCode.nullish() }),
]);

const createUnavailableError = (code: string): RegistryUnavailableError =>
  new RegistryUnavailableError(`answered ${code}`, { isDown: code === OUTAGE_CODE });

/** Returns the holder of the VAT number, or an empty list if the number is invalid. */
export async function checkVatNumber(
  connection: RegistryConnection,
  query: VatNumberQuery,
): Promise<Company[]> {
  const response = await fetchRegistryJson(connection, "/check-vat-number", ViesResponse, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(query),
  });
  if ("errorWrappers" in response) throw createUnavailableError(response.errorWrappers[0].error);
  const { valid, name, userError } = response;
  if (userError && !["VALID", "INVALID"].includes(userError))
    throw createUnavailableError(userError);
  if (!valid) return [];
  const id = query.countryCode + query.vatNumber;
  const names = name?.trim() && name !== NO_VALUE ? [name] : [];
  return [{ id, names, formerNames: [], state: "active", status: "valid" }];
}
