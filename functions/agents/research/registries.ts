// Queries each company registry about a supplier, and converts the responses to facts.
import { type Company, Lei, RegistryResponse } from "../../../contracts/agents/research-tools.ts";
import type {
  ResearchTool,
  RiskSignal,
  SupplierEvidence,
} from "../../../contracts/agents/research.ts";
import {
  COMPANY_REGISTRIES,
  type CompanyRegistry,
  getRegistryUrl,
  type ResearchSettings,
} from "../../../contracts/workspace/research-settings.ts";
import type { Supplier } from "../../../contracts/workspace/tables.ts";
import { RefusalError } from "../../../lib/governance/refusal-error.ts";
import type { ToolArguments, Toolbox } from "../../../lib/governance/toolbox.ts";
import {
  createFactFactory,
  type EvidenceSource,
  type Fact,
  type FactFactory,
  truncateText,
} from "./facts.ts";
import { classifyNameMatch, identifyCompany, isLatinScript } from "./identity.ts";

/** Country codes as VIES writes them: Greece is EL, and Northern Ireland is XI. */
const VIES_COUNTRIES = new Set(
  "AT BE BG CY CZ DE DK EE EL ES FI FR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK XI".split(" "),
);
const MAX_NAMES = 5;

const SIGNAL_BY_STATE: Record<Company["state"], RiskSignal> = {
  active: "registered",
  lapsed: "lapsed",
  unclear: "unconfirmed",
  failing: "failing",
  closed: "closed",
};

interface LookupContext {
  findCompanies: (tool: ResearchTool, query: ToolArguments) => Promise<Company[]>;
  createFact: FactFactory;
  /** For a record that was matched by name, which is less certain than a match by identifier. */
  createTentativeFact: FactFactory;
  /** The evidence so far. It is retained if a later query fails. */
  evidence: Required<SupplierEvidence>;
}

type RegistryLookup = (context: LookupContext) => Promise<void>;

const normalizeIdentifier = (identifier = ""): string =>
  identifier.toUpperCase().replaceAll(/[^A-Z\d+*]/g, "");
const truncateNames = (names: readonly string[]): string[] =>
  names.map((name) => truncateText(name, 200)).filter(Boolean);

function addCompanyEvidence(
  company: Company,
  label: string,
  createFact: FactFactory,
  { evidence }: LookupContext,
): void {
  const { id, names, state, status, founded } = company;
  const holderText = names[0] ? ` (${names[0]}${founded ? `, founded ${founded}` : ""})` : "";
  evidence.facts.push(
    createFact(SIGNAL_BY_STATE[state], `${label} ${id}${holderText}: ${status}.`),
  );
  evidence.names.push(...truncateNames(names).slice(0, MAX_NAMES));
}

function listDiscrepancies(
  { name, country }: Supplier,
  company: Company,
  createFact: FactFactory,
): Fact[] {
  const facts: Fact[] = [];
  const nameMatch = classifyNameMatch(name, company);
  if (nameMatch !== "same") {
    const signal = nameMatch === "other" ? "contradicted" : "unconfirmed";
    facts.push(createFact(signal, `${company.id} belongs to ${company.names[0]}, not to ${name}.`));
  }
  if (country && company.country && country !== company.country)
    facts.push(
      createFact("unconfirmed", `${company.id} is in ${company.country}, not in ${country}.`),
    );
  return facts;
}

const buildNoMatchFact = ({ name, country }: Supplier, { createFact }: LookupContext): Fact =>
  createFact("background", `No record in ${country} is certainly that of ${name}.`);

async function findLeiRecord(
  supplier: Supplier,
  context: LookupContext,
): Promise<Company | undefined> {
  const { name, country } = supplier;
  const { findCompanies, createFact, createTentativeFact, evidence } = context;
  const lei = Lei.safeParse(normalizeIdentifier(supplier.lei)).data;
  if (lei) {
    const company = (await findCompanies("gleif_record", { lei })).find(({ id }) => id === lei);
    if (company) addCompanyEvidence(company, "LEI", createFact, context);
    evidence.facts.push(
      ...(company
        ? listDiscrepancies(supplier, company, createFact)
        : [createFact("invalid", `No company has the LEI ${lei}.`)]),
    );
    return company;
  }
  if (supplier.lei)
    evidence.facts.push(createFact("unconfirmed", `“${supplier.lei}” is not an LEI.`));
  if (!country) return undefined;
  const company = identifyCompany(
    name,
    country,
    await findCompanies("gleif_search", { name, country }),
  );
  if (company) addCompanyEvidence(company, "LEI", createTentativeFact, context);
  else evidence.facts.push(buildNoMatchFact(supplier, context));
  return company;
}

function createGleifLookup(supplier: Supplier): RegistryLookup | undefined {
  if (!supplier.lei && !supplier.country) return undefined;
  return async (context) => {
    const company = await findLeiRecord(supplier, context);
    if (!company?.hasParents) return;
    const parents = await context.findCompanies("gleif_parents", { lei: company.id });
    const createFact =
      company.id === normalizeIdentifier(supplier.lei)
        ? context.createFact
        : context.createTentativeFact;
    for (const { id, names } of new Map(parents.map((parent) => [parent.id, parent])).values()) {
      // Sanctions lists use the Latin script.
      const name = names.find(isLatinScript) ?? names[0] ?? id;
      context.evidence.parents.push(...truncateNames([name]));
      context.evidence.facts.push(createFact("background", `It is owned by ${name}, LEI ${id}.`));
    }
  };
}

function createViesLookup(supplier: Supplier): RegistryLookup | undefined {
  const [, prefix, vatNumber] =
    /^([A-Z]{2})?(.*)$/.exec(normalizeIdentifier(supplier.vatNumber)) ?? [];
  const countryCode = (prefix ?? supplier.country ?? "").replace("GR", "EL");
  if (!vatNumber || !VIES_COUNTRIES.has(countryCode)) return undefined;
  return async (context) => {
    const { findCompanies, createFact, evidence } = context;
    const [holder] = await findCompanies("vies_check", { countryCode, vatNumber });
    if (holder) addCompanyEvidence(holder, "VAT number", createFact, context);
    // A number with no country prefix may be a national tax number that was
    // never registered in VIES.
    const signal = prefix ? "invalid" : "unconfirmed";
    const invalidNumberFact = createFact(
      signal,
      `${countryCode}${vatNumber} is not a valid EU VAT number.`,
    );
    evidence.facts.push(
      ...(holder ? listDiscrepancies(supplier, holder, createFact) : [invalidNumberFact]),
    );
  };
}

function createCompaniesHouseLookup(supplier: Supplier): RegistryLookup | undefined {
  const { name, country } = supplier;
  if (country !== "GB") return undefined;
  return async (context) => {
    const searchResult = identifyCompany(
      name,
      country,
      await context.findCompanies("companies_house_search", { name }),
    );
    if (!searchResult) return void context.evidence.facts.push(buildNoMatchFact(supplier, context));
    // Only the full record shows that an active company is about to be struck off.
    const [fullRecord] =
      searchResult.state === "active"
        ? await context.findCompanies("companies_house_record", { number: searchResult.id })
        : [];
    addCompanyEvidence(fullRecord ?? searchResult, "Company", context.createTentativeFact, context);
  };
}

const LOOKUP_FACTORIES: Record<
  CompanyRegistry,
  (supplier: Supplier) => RegistryLookup | undefined
> = {
  gleif: createGleifLookup,
  vies: createViesLookup,
  companiesHouse: createCompaniesHouseLookup,
};

async function queryRegistry(
  registry: CompanyRegistry,
  url: string,
  lookup: RegistryLookup,
  tools: Toolbox,
): Promise<SupplierEvidence> {
  const { title } = COMPANY_REGISTRIES[registry];
  const source = `${title} (${new URL(url).host})`;
  // Each registry has its own breaker, so that an outage of one does not block the others.
  const findCompanies: LookupContext["findCompanies"] = (tool, query) =>
    tools.runWithBreaker(`registry:${registry}`, async () => {
      const response = RegistryResponse.parse(await tools.callTool(tool, query));
      if ("companies" in response) return response.companies;
      const message = `${title} ${response.unknown}.`;
      throw response.isDown ? new Error(message) : new RefusalError("declined", message);
    });
  const createFact = createFactFactory(source, "high");
  const evidence: LookupContext["evidence"] = { facts: [], names: [], parents: [] };
  await lookup({
    findCompanies,
    createFact,
    createTentativeFact: createFactFactory(source, "medium"),
    evidence,
  }).catch(({ message }: Error) =>
    evidence.facts.push(createFact("unknown", `Not checked: ${message}`)),
  );
  return evidence;
}

/** Lists the registries that are enabled and could have a record of `supplier`. */
export const listRegistrySources = (
  supplier: Supplier,
  settings: ResearchSettings,
  tools: Toolbox,
): EvidenceSource[] =>
  (Object.keys(LOOKUP_FACTORIES) as CompanyRegistry[]).flatMap((registry) => {
    const url = getRegistryUrl(registry, settings);
    const lookup = LOOKUP_FACTORIES[registry](supplier);
    if (!url || !lookup) return [];
    return {
      setting: [registry, url],
      fetchEvidence: () => queryRegistry(registry, url, lookup, tools),
    };
  });
