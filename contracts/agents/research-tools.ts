// The input and output schemas of the research agent's tools.
import * as z from "zod";
import { ListHit } from "../purchasing/screening.ts";
import { Name } from "../values.ts";

export const Lei = z.string().regex(/^[A-Z\d]{18}\d\d$/);

export const LeiQuery = z.strictObject({ lei: Lei });
export const NameQuery = z.strictObject({ name: Name, country: z.string().regex(/^[A-Z]{2}$/) });
export type NameQuery = z.infer<typeof NameQuery>;
export const CompanyNumberQuery = z.strictObject({ number: z.string().regex(/^[A-Z\d]{8}$/) });
export const VatNumberQuery = z.strictObject({
  countryCode: z.string().regex(/^[A-Z]{2}$/),
  vatNumber: Name,
});
export type VatNumberQuery = z.infer<typeof VatNumberQuery>;

/** A company's record, in a form common to all registries. */
export const Company = z.strictObject({
  id: z.string(),
  /** The legal name is first. Some countries' VAT registers return no name. */
  names: z.array(z.string()),
  formerNames: z.array(z.string()),
  country: z.string().optional(),
  state: z.enum(["active", "lapsed", "failing", "closed", "unclear"]),
  /** The registry's own text for `state`. */
  status: z.string(),
  founded: z.string().optional(),
  hasParents: z.boolean().optional(),
});
export type Company = z.infer<typeof Company>;

/** Empty `companies` means that the registry reported no match. No definite result is `unknown`. */
export const RegistryResponse = z.union([
  z.strictObject({ companies: z.array(Company) }),
  /** `isDown` distinguishes an outage from a rate limit, or from an error in this one query. */
  z.strictObject({ unknown: z.string(), isDown: z.boolean() }),
]);
export type RegistryResponse = z.infer<typeof RegistryResponse>;

export const ScreenNamesInput = z.strictObject({ names: z.array(Name).max(100) });

export const ScreenNamesOutput = z.strictObject({
  /** The lists that the names were screened against. */
  lists: z.array(z.string()),
  /** A description of each list that is too stale to clear a name. */
  stale: z.array(z.string()),
  /** The best hit of each name that has one. */
  hits: z.array(ListHit),
});
export type ScreenNamesOutput = z.infer<typeof ScreenNamesOutput>;

export const ReadPageInput = z.strictObject({ url: z.string().max(400) });

export const WebPage = z.strictObject({
  /** The final URL, after any redirects. */
  url: z.string(),
  text: z.string(),
  /** Links to pages on the same site that may identify the company. */
  links: z.array(z.string()),
});
export type WebPage = z.infer<typeof WebPage>;

/** One site's failure is returned as `unread`, so that it does not open the breaker for all sites. */
export const ReadPageOutput = z.union([WebPage, z.strictObject({ unread: z.string() })]);
export type ReadPageOutput = z.infer<typeof ReadPageOutput>;
