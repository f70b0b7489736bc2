// A client for Companies House, the United Kingdom's company register.
import * as z from "zod";
import type { Company } from "../../../contracts/agents/research-tools.ts";
import { getRegistrySecretName } from "../../../contracts/workspace/secrets.ts";
import { fetchRegistryJson, type RegistryConnection, RegistryUnavailableError } from "./request.ts";

const STATE_BY_STATUS = new Map(
  Object.entries({
    active: "active registered open",
    failing:
      "liquidation receivership administration voluntary-arrangement insolvency-proceedings " +
      "active-proposal-to-strike-off",
    closed: "dissolved converted-closed removed closed",
  }).flatMap(([state, statuses]) =>
    statuses.split(" ").map((status) => [status, state as Company["state"]]),
  ),
);

const CompanyProfile = z.object({
  company_number: z.string(),
  company_name: z.string(),
  company_status: z.string().nullish(),
  company_status_detail: z.string().nullish(),
  date_of_creation: z.string().nullish(),
  previous_company_names: z.array(z.object({ name: z.string() })).nullish(),
});

const SearchResults = z.object({
  items: z.array(CompanyProfile.omit({ company_name: true }).extend({ title: z.string() })),
});

function toCompany(profile: z.infer<typeof CompanyProfile>): Company {
  const baseStatus = profile.company_status ?? "no status";
  const detail = profile.company_status_detail ?? "";
  const status =
    STATE_BY_STATUS.get(baseStatus) === "active" && STATE_BY_STATUS.has(detail)
      ? detail
      : baseStatus;
  return {
    id: profile.company_number,
    names: [profile.company_name],
    formerNames: profile.previous_company_names?.map(({ name }) => name) ?? [],
    country: "GB",
    state: STATE_BY_STATUS.get(status) ?? "unclear",
    status: status.replaceAll("-", " "),
    founded: profile.date_of_creation ?? undefined,
  };
}

function buildAuthOptions({ url, apiKey }: RegistryConnection): RequestInit {
  if (apiKey) return { headers: { Authorization: `Basic ${btoa(`${apiKey}:`)}` } };
  const secretName = getRegistrySecretName(new URL(url).hostname);
  throw new RegistryUnavailableError(`needs a key, in the secret ${secretName}`, { isDown: true });
}

/** Fetches the company whose registration number is `number`. */
export async function fetchCompaniesHouseRecord(
  connection: RegistryConnection,
  { number }: { number: string },
): Promise<Company[]> {
  return [
    toCompany(
      await fetchRegistryJson(
        connection,
        `/company/${number}`,
        CompanyProfile,
        buildAuthOptions(connection),
      ),
    ),
  ];
}

/** Returns candidates for `name`, including dissolved companies. Possibly none is the right one. */
export async function searchCompaniesHouse(
  connection: RegistryConnection,
  { name }: { name: string },
): Promise<Company[]> {
  const query = new URLSearchParams({ q: name, items_per_page: "20" }).toString();
  const { items } = await fetchRegistryJson(
    connection,
    `/search/companies?${query}`,
    SearchResults,
    buildAuthOptions(connection),
  );
  return items.map((item) => toCompany({ ...item, company_name: item.title }));
}
