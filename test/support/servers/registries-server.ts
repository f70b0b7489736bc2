// Fake GLEIF, VIES and Companies House APIs on one loopback server, with fictional companies.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll } from "@jest/globals";

export const API_KEY = "a-key";

export interface RegisteredCompany {
  name: string;
  country: string;
  formerly?: string;
  /** The name transliterated to Latin script. */
  latin?: string;
  lei?: string;
  entity?: string;
  registration?: string;
  /** The parent company's LEI. */
  parent?: string;
  vat?: string;
  number?: string;
  status?: string;
  detail?: string;
}

export type RegistryFault = "hang" | "drop" | { status: number; body?: unknown; headers?: object };

export const buildLei = (label: string) => label.toUpperCase().padEnd(20, "0");

const toLeiRecord = (company: RegisteredCompany) => ({
  type: "lei-records",
  id: company.lei,
  attributes: {
    lei: company.lei,
    entity: {
      legalName: { name: company.name, language: "en" },
      otherNames: company.formerly ? [{ name: company.formerly, type: "PREVIOUS_LEGAL_NAME" }] : [],
      transliteratedOtherNames: company.latin
        ? [{ name: company.latin, type: "PREFERRED_ASCII_TRANSLITERATED_LEGAL_NAME" }]
        : [],
      legalAddress: { addressLines: ["1 Quay"], region: null, country: company.country },
      status: company.entity ?? "ACTIVE",
      creationDate: null,
    },
    registration: { status: company.registration ?? "ISSUED" },
  },
  relationships: {
    "direct-parent": { links: { [company.parent ? "lei-record" : "reporting-exception"]: "…" } },
  },
});

const toCompanyListing = (company: RegisteredCompany) => ({
  company_number: company.number,
  company_status: company.status ?? "active",
  date_of_creation: "2011-04-05",
});

/**
 * Starts a server for the enclosing file.
 * Its companies, `faults` and `requests` are cleared after each test.
 */
export function useRegistries() {
  const companies: RegisteredCompany[] = [];
  const faults = new Map<string, RegistryFault>();
  const requests: { path: string; authorization?: string }[] = [];
  /** Matches loosely, on the first four characters, because the real searches are fuzzy. */
  const searchByName = (name: string | null) =>
    companies.filter(
      (company) => company.name.slice(0, 4).toLowerCase() === name?.slice(0, 4).toLowerCase(),
    );

  function buildResponseBody({ pathname, searchParams }: URL, body: string): unknown {
    const [, registry, route, id, relation] = pathname.split("/");
    if (registry === "vies") {
      const query = JSON.parse(body);
      const company = companies.find(({ vat }) => vat === query.countryCode + query.vatNumber);
      return { ...query, valid: Boolean(company), name: company?.name ?? "---", address: "---" };
    }
    if (route === "search") {
      const matches = searchByName(searchParams.get("q")).filter(({ number }) => number);
      const items = matches.map((company) => ({
        ...toCompanyListing(company),
        title: company.name,
      }));
      return { kind: "search#companies", total_results: items.length, items };
    }
    if (route === "company") {
      const company = companies.find(({ number }) => number === id);
      return (
        company && {
          ...toCompanyListing(company),
          company_name: company.name,
          company_status_detail: company.detail,
        }
      );
    }
    const findByLei = (requestedLei?: string | null) =>
      companies.filter(({ lei }) => lei && lei === requestedLei);
    if (relation) {
      const [parent] = relation === "direct-parent" ? findByLei(findByLei(id)[0].parent) : [];
      return parent && { data: toLeiRecord(parent) };
    }
    const nameMatches = searchByName(searchParams.get("filter[entity.legalName]")).filter(
      ({ lei }) => lei,
    );
    return {
      data: [...findByLei(searchParams.get("filter[lei]")), ...nameMatches].map(toLeiRecord),
    };
  }

  const server = createServer((request, response) => void handleRequest(request, response));
  async function handleRequest(request, response) {
    const { url: path, headers } = request;
    const sendResponse = (
      status: number,
      body: unknown = { errors: [{ status }] },
      responseHeaders = {},
    ) =>
      response
        .writeHead(status, responseHeaders)
        .end(typeof body === "string" ? body : JSON.stringify(body));
    const body = await text(request);
    requests.push({ path, authorization: headers.authorization });

    const [, fault] = [...faults].find(([part]) => path.includes(part)) ?? [];
    if (fault === "hang") return;
    if (fault === "drop") return request.socket.destroy();
    if (fault) return sendResponse(fault.status, fault.body, fault.headers);
    const isAuthenticated = headers.authorization === `Basic ${btoa(`${API_KEY}:`)}`;
    if (path.startsWith("/house") && !isAuthenticated) return sendResponse(401);
    const responseBody = buildResponseBody(new URL(path, "http://127.0.0.1"), body);
    sendResponse(responseBody ? 200 : 404, responseBody);
  }
  beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
  afterEach(() => {
    companies.length = requests.length = 0;
    faults.clear();
  });
  afterAll(() => server.close().closeAllConnections());

  return {
    requests,
    /** Faults to inject, keyed by a substring of the request path. */
    faults,
    registerCompanies: (...newCompanies: RegisteredCompany[]) => companies.push(...newCompanies),
    /** Returns the `research` settings for countersign.yaml. The server must be listening. */
    getSettings(host = "127.0.0.1") {
      const base = `http://${host}:${(server.address() as { port: number }).port}`;
      return { gleif: `${base}/gleif`, vies: `${base}/vies`, companiesHouse: `${base}/house/` };
    },
  };
}
