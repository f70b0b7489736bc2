import type * as z from "zod";
import {
  type Company,
  CompanyNumberQuery,
  LeiQuery,
  NameQuery,
  VatNumberQuery,
} from "../../../contracts/agents/research-tools.ts";
import type { CompanyRegistry } from "../../../contracts/workspace/research-settings.ts";
import { fetchCompaniesHouseRecord, searchCompaniesHouse } from "./companies-house.ts";
import { fetchGleifParents, fetchGleifRecord, searchGleif } from "./gleif.ts";
import type { RegistryConnection } from "./request.ts";
import { checkVatNumber } from "./vies.ts";

/** An MCP tool that queries one registry. */
export interface RegistryTool {
  registry: CompanyRegistry;
  description: string;
  input: z.ZodObject;
  findCompanies(connection: RegistryConnection, query: never): Promise<Company[]>;
}

export const REGISTRY_TOOLS: Record<string, RegistryTool> = {
  gleif_record: {
    registry: "gleif",
    description: "Finds the company that has an LEI.",
    input: LeiQuery,
    findCompanies: fetchGleifRecord,
  },
  gleif_search: {
    registry: "gleif",
    description: "Lists a country's LEI holders with names like this one.",
    input: NameQuery,
    findCompanies: searchGleif,
  },
  gleif_parents: {
    registry: "gleif",
    description: "Gives the direct and the ultimate parent of an LEI's holder.",
    input: LeiQuery,
    findCompanies: fetchGleifParents,
  },
  vies_check: {
    registry: "vies",
    description: "Finds who holds an EU VAT number. Nobody does if it is not valid.",
    input: VatNumberQuery,
    findCompanies: checkVatNumber,
  },
  companies_house_record: {
    registry: "companiesHouse",
    description: "Finds a UK company by its number.",
    input: CompanyNumberQuery,
    findCompanies: fetchCompaniesHouseRecord,
  },
  companies_house_search: {
    registry: "companiesHouse",
    description: "Lists UK companies with names like this one.",
    input: NameQuery.pick({ name: true }),
    findCompanies: searchCompaniesHouse,
  },
};
