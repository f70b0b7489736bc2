// Authentication of people and of other systems.
import * as z from "zod";
import { Name } from "../values.ts";

/** The only API path that requires no token. */
export const SIGN_IN_METADATA_PATH = "/.well-known/oauth-protected-resource";

/** RFC 9728 metadata, plus the id of the public client that the stack's tokens are issued to. */
export const SignInMetadata = z.object({
  resource: z.url(),
  authorization_servers: z.tuple([z.url()]),
  client_id: z.string(),
});
export type SignInMetadata = z.infer<typeof SignInMetadata>;

/** Cognito matches a callback's port too, so `login` uses the first of these whose port is free. */
export const LOGIN_CALLBACK_URLS = [4281, 4282, 4283].map(
  (port) => `http://127.0.0.1:${port}/signed-in`,
);

export const CurrentUser = z.object({
  id: Name,
  name: z.string(),
  email: z.string(),
  roles: z.array(z.string()),
  company: z.string(),
  /** The company's currency, which is that of every `baseNet` and budget. */
  currency: z.string(),
});
export type CurrentUser = z.infer<typeof CurrentUser>;

/** How long an invitation's temporary password is valid. */
export const INVITATION_VALIDITY_DAYS = 7;

/** The only scopes that a system client can be granted. */
export const SystemScope = z.enum(["submit", "read"], "must be submit or read");
export type SystemScope = z.infer<typeof SystemScope>;

export const RESOURCE_SERVER = "countersign";

/** Returns `scope` as it appears in an access token. */
export const toQualifiedScope = (scope: SystemScope): string => `${RESOURCE_SERVER}/${scope}`;

/** Another system's client. `actsAs` is the id in people.csv under which it submits and reads. */
export const SystemClient = z.object({ name: z.string(), client: z.string(), actsAs: z.string() });
export type SystemClient = z.infer<typeof SystemClient>;

/** Parses the API's `SYSTEMS` environment variable, which is unset if the stack has no systems. */
export const parseSystemClients = (json = "[]"): SystemClient[] =>
  z.array(SystemClient).parse(JSON.parse(json));
