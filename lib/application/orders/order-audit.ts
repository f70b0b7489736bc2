import { HttpError } from "../../../contracts/api/http-error.ts";
import { AUDITS_PREFIX, type DownloadLink } from "../../../contracts/api/uploads.ts";
import {
  buildEvidence,
  HISTORY_FILE,
  serializeJsonFile,
} from "../../purchasing/request/evidence.ts";
import { getBlobBytes, putBlob } from "../../stores/objects.ts";
import { createDownloadUrl } from "../../stores/uploads.ts";
import type { Caller } from "../caller.ts";
import { exportRequestAudit } from "../requests/audit.ts";
import { requireOrderEntry } from "./orders.ts";

/**
 * Returns a link to a ZIP file of an order's evidence, if the caller may view its request. The file
 * is built from stores that never expire. It is served from S3 for one day, because a Lambda
 * response is limited to 6 MB.
 */
export async function exportOrderAudit(caller: Caller, number: string): Promise<DownloadLink> {
  const { order } = await requireOrderEntry(number);
  const history = await exportRequestAudit(caller, order.request);
  const evidence = buildEvidence(history, order.number);
  if (!evidence)
    throw new HttpError(409, `${order.number} is still being placed. Try again in a moment.`);

  const { parts, original } = evidence;
  const textFiles = Object.entries({ ...parts, [HISTORY_FILE]: serializeJsonFile(history) });
  const { zipSync } = await import("fflate");
  const zip = zipSync({
    ...Object.fromEntries(textFiles.map(([path, text]) => [path, Buffer.from(text)])),
    // A large original is already compressed, so it is stored at level 0.
    ...(original && { [original.path]: [await getBlobBytes(original.key), { level: 0 }] }),
  });
  const name = `${order.number}-audit.zip`;
  return {
    name,
    url: await createDownloadUrl({ name, key: await putBlob(AUDITS_PREFIX, zip) }),
  };
}
