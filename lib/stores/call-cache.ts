// Caches the results of model-chosen tool calls, so that a repeat within one job is not executed.
import { toCanonicalJson } from "../../contracts/digest.ts";
import { getOutputPrefix } from "../../contracts/storage/stores.ts";
import { recoverFrom } from "../aws/errors.ts";
import { readObjectText, writeObject } from "./objects.ts";

const buildCacheKey = (agent: string, jobId: string, callDigest: string): string =>
  `${getOutputPrefix(agent)}calls/${jobId}/${callDigest}`;

/** S3 reports a missing key as `AccessDenied` to a role that may not list the bucket. */
const MISSING_KEY_ERRORS = ["NoSuchKey", "AccessDenied"];

/** Returns the cached result, or `undefined` on a cache miss. */
export const readCachedCall = (
  agent: string,
  jobId: string,
  callDigest: string,
): Promise<unknown> =>
  readObjectText(buildCacheKey(agent, jobId, callDigest)).then(
    JSON.parse,
    recoverFrom(MISSING_KEY_ERRORS, undefined),
  );

export const writeCachedCall = (
  agent: string,
  jobId: string,
  callDigest: string,
  result: unknown,
): Promise<void> => writeObject(buildCacheKey(agent, jobId, callDigest), toCanonicalJson(result));
