// Verifies presigned S3 forms and links (Signature Version 4), which fauxqs does not check.
import { createHmac } from "node:crypto";
import { computeSha256 } from "../../contracts/digest.ts";
import { ServiceError } from "./endpoint.ts";
import { SECRET_KEY } from "./template.ts";

type Condition =
  | Record<string, string>
  | ["starts-with", field: string, start: string]
  | ["content-length-range", minBytes: number, maxBytes: number];

const createAccessDeniedError = (message: string): ServiceError =>
  new ServiceError("AccessDenied", message);

export const createTooLargeError = (maxBytes: number): ServiceError =>
  new ServiceError("EntityTooLarge", `The upload is over the ${maxBytes} bytes that are allowed.`);

const parseCredentialScope = (credential = ""): string[] => credential.split("/").slice(1);

function verifySignature(
  stringToSign: string,
  scope: string[],
  signature: string | undefined,
): void {
  let key = Buffer.from(`AWS4${SECRET_KEY}`);
  for (const part of [...scope, stringToSign])
    key = createHmac("sha256", key).update(part).digest();
  if (key.toString("hex") !== signature)
    throw new ServiceError("SignatureDoesNotMatch", "The signature does not match the request.");
}

/** Throws unless the form's signed policy allows each of `fields` and a file of `size` bytes. */
export function verifyPresignedForm(
  fields: Record<string, string>,
  size: number,
  now: number,
): void {
  const { Policy = "", "X-Amz-Signature": signature, ...formFields } = fields;
  verifySignature(Policy, parseCredentialScope(formFields["X-Amz-Credential"]), signature);
  const policy = JSON.parse(Buffer.from(Policy, "base64").toString());
  if (Date.parse(policy.expiration) < now) throw createAccessDeniedError("The form has expired.");

  const allowedNames = new Set<string>();
  for (const condition of policy.conditions as Condition[]) {
    if (!Array.isArray(condition)) {
      for (const [name, value] of Object.entries(condition))
        if (formFields[name] === value) allowedNames.add(name);
        else throw createAccessDeniedError(`The form field ${name} does not match the policy.`);
    } else if (condition[0] === "starts-with") {
      const name = condition[1].slice(1);
      if (formFields[name]?.startsWith(condition[2])) allowedNames.add(name);
      else throw createAccessDeniedError(`The form field ${name} does not match the policy.`);
    } else if (size > condition[2]) throw createTooLargeError(condition[2]);
  }
  const unexpectedName = Object.keys(formFields).find((name) => !allowedNames.has(name));
  if (unexpectedName) throw createAccessDeniedError(`The policy does not allow ${unexpectedName}.`);
}

/** Throws unless the URL is signed for a GET request and has not expired. */
export function verifyPresignedUrl(
  { host, pathname, search, searchParams }: URL,
  now: number,
): void {
  const query = Object.fromEntries(searchParams);
  const { "X-Amz-Date": date = "", "X-Amz-Expires": lifetimeSeconds } = query;
  const scope = parseCredentialScope(query["X-Amz-Credential"]);
  const signedParameters = search
    .slice(1)
    .split("&")
    .filter((pair) => !pair.startsWith("X-Amz-Signature="))
    .toSorted();
  const canonicalRequest = [
    "GET",
    pathname,
    signedParameters.join("&"),
    `host:${host}\n`,
    "host",
    "UNSIGNED-PAYLOAD",
  ];
  const stringToSign = [
    "AWS4-HMAC-SHA256",
    date,
    scope.join("/"),
    computeSha256(canonicalRequest.join("\n")),
  ];
  verifySignature(stringToSign.join("\n"), scope, query["X-Amz-Signature"]);
  const signedAt = Date.parse(date.replace(/(....)(..)(..)T(..)(..)/, "$1-$2-$3T$4:$5:"));
  if (now > signedAt + Number(lifetimeSeconds) * 1000)
    throw createAccessDeniedError("The link has expired.");
}
