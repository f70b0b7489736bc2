// A client for GLEIF, the register of Legal Entity Identifiers.
import * as z from "zod";
import { type Company, Lei, type NameQuery } from "../../../contracts/agents/research-tools.ts";
import { fetchRegistryJson, type RegistryConnection, RegistryUnavailableError } from "./request.ts";

const PARENT_RELATIONSHIPS = ["direct-parent", "ultimate-parent"];
/** An LEI with one of these statuses was issued in error and identifies no company. */
const WITHDRAWN_STATUSES = new Set(["DUPLICATE", "ANNULLED"]);

const OtherNames = z.array(z.object({ name: z.string(), type: z.string() })).nullish();

const LeiRecord = z.object({
  attributes: z.object({
    lei: Lei,
    entity: z.object({
      legalName: z.object({ name: z.string() }),
      otherNames: OtherNames,
      transliteratedOtherNames: OtherNames,
      legalAddress: z.object({ country: z.string() }),
      status: z.string().nullable(),
      creationDate: z.string().nullish(),
    }),
    registration: z.object({ status: z.string() }),
  }),
  relationships: z.record(z.string(), z.object({ links: z.looseObject({}).optional() })).optional(),
});
type LeiRecord = z.infer<typeof LeiRecord>;

function getCompanyState({ entity, registration }: LeiRecord["attributes"]): Company["state"] {
  if (WITHDRAWN_STATUSES.has(registration.status)) return "unclear";
  if (entity.status === "INACTIVE") return "closed";
  if (entity.status !== "ACTIVE") return "unclear";
  return registration.status === "LAPSED" ? "lapsed" : "active";
}

function toCompany({ attributes, relationships }: LeiRecord): Company {
  const { lei, entity, registration } = attributes;
  const { current = [], former = [] } = Object.groupBy(
    [...(entity.otherNames ?? []), ...(entity.transliteratedOtherNames ?? [])],
    ({ type }) => (type === "PREVIOUS_LEGAL_NAME" ? "former" : "current"),
  );
  return {
    id: lei,
    names: [entity.legalName, ...current].map(({ name }) => name),
    formerNames: former.map(({ name }) => name),
    country: entity.legalAddress.country,
    state: getCompanyState(attributes),
    status: `${entity.status?.toLowerCase() ?? "no status"}, LEI ${registration.status.toLowerCase()}`,
    founded: entity.creationDate?.slice(0, 10),
    hasParents: PARENT_RELATIONSHIPS.some(
      (relationship) => relationships?.[relationship]?.links?.["lei-record"],
    ),
  };
}

async function queryLeiRecords(
  connection: RegistryConnection,
  filters: Record<string, string>,
): Promise<Company[]> {
  const query = new URLSearchParams({ ...filters, "page[size]": "20" }).toString();
  const responseSchema = z.object({ data: z.array(LeiRecord) });
  return (await fetchRegistryJson(connection, `/lei-records?${query}`, responseSchema)).data.map(
    toCompany,
  );
}

/** Uses a filter, whose empty result means "no such LEI". A 404 could mean a wrong base URL. */
export const fetchGleifRecord = (
  connection: RegistryConnection,
  { lei }: { lei: string },
): Promise<Company[]> => queryLeiRecords(connection, { "filter[lei]": lei });

/** Returns candidates for `name` in `country`. Possibly none is the right one. */
export const searchGleif = (
  connection: RegistryConnection,
  { name, country }: NameQuery,
): Promise<Company[]> =>
  queryLeiRecords(connection, {
    // GLEIF treats a comma in a filter as a separator between alternatives.
    "filter[entity.legalName]": name.replaceAll(/,\s*/g, " "),
    "filter[entity.legalAddress.country]": country,
  });

/** Fetches the direct and ultimate parents, if the company reports them. */
export async function fetchGleifParents(
  connection: RegistryConnection,
  { lei }: { lei: string },
): Promise<Company[]> {
  const parentRequests = PARENT_RELATIONSHIPS.map((relationship) =>
    fetchRegistryJson(
      connection,
      `/lei-records/${lei}/${relationship}`,
      z.object({ data: LeiRecord }),
    ).then(
      ({ data }) => [toCompany(data)],
      (error: unknown) => {
        if (error instanceof RegistryUnavailableError && error.status === 404) return [];
        throw error;
      },
    ),
  );
  return (await Promise.all(parentRequests)).flat();
}
