// The `research` section of countersign.yaml.
import * as z from "zod";
import { ModelSpec } from "./models.ts";

export const COMPANY_REGISTRIES = {
  gleif: { title: "GLEIF", url: "https://api.gleif.org/api/v1" },
  vies: { title: "VIES", url: "https://ec.europa.eu/taxation_customs/vies/rest-api" },
  companiesHouse: {
    title: "Companies House",
    url: "https://api.company-information.service.gov.uk",
  },
} as const;
export type CompanyRegistry = keyof typeof COMPANY_REGISTRIES;

/** `true`, `false`, or an alternative base URL, which is validated like a model's. */
const RegistrySetting = z
  .union([z.boolean(), ModelSpec.shape.url.unwrap()], "must be true, false or an https address")
  .optional();

export const ResearchSettings = z.strictObject({
  gleif: RegistrySetting,
  vies: RegistrySetting,
  companiesHouse: RegistrySetting,
});
export type ResearchSettings = z.infer<typeof ResearchSettings>;

/** Returns the base URL of `registry`, or `undefined` if `settings` does not enable it. */
export function getRegistryUrl(
  registry: CompanyRegistry,
  settings: ResearchSettings,
): string | undefined {
  const registrySetting = settings[registry];
  if (!registrySetting) return undefined;
  return registrySetting === true
    ? COMPANY_REGISTRIES[registry].url
    : registrySetting.replace(/\/$/, "");
}
