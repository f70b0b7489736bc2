// Verifies an order's audit download: first its history,
// then every other file against that history.
import { unzipSync } from "fflate";
import { computeSha256 } from "../../contracts/digest.ts";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import { AuditExport } from "../../contracts/job/audit.ts";
import { type InputFile, MEGABYTE } from "../../lib/parsing/files/file.ts";
import { buildEvidence, HISTORY_FILE, ORDER_FILE } from "../../lib/purchasing/request/evidence.ts";
import { type AuditResult, type AuditViolation, checkHistory } from "./history.ts";

const MAX_UNPACKED_BYTES = 500 * MEGABYTE;

export const isZipFile = ({ bytes }: InputFile): boolean => bytes[0] === 0x50 && bytes[1] === 0x4b;

interface ArchiveContents {
  files: Record<string, Uint8Array>;
  history: AuditExport;
  number: string;
}

function unpackArchive({ name, bytes }: InputFile): ArchiveContents {
  const seenPaths = new Set<string>();
  let unpackedBytes = 0;
  try {
    const files = unzipSync(bytes, {
      filter({ name: path, originalSize }) {
        // If two entries share a path, another ZIP reader might show the one that was not checked.
        if (seenPaths.has(path)) throw new Error(`it has ${path} twice`);
        if ((unpackedBytes += originalSize) > MAX_UNPACKED_BYTES)
          throw new Error("it is too large");
        seenPaths.add(path);
        return !path.endsWith("/");
      },
    });
    const readJsonEntry = (path: string): unknown => {
      if (!files[path]) throw new Error(`it has no ${path}`);
      return JSON.parse(new TextDecoder().decode(files[path]));
    };
    const history = readJsonEntry(HISTORY_FILE);
    if (!AuditExport.safeParse(history).success)
      throw new Error(`its ${HISTORY_FILE} is not a history`);
    return {
      files,
      history: history as AuditExport,
      number: String((readJsonEntry(ORDER_FILE) as { number: unknown }).number),
    };
  } catch (error) {
    throw new InvalidInputError(
      `${name} is not an order's audit download: ${(error as Error).message}.`,
    );
  }
}

function findFileViolations({ files, history, number }: ArchiveContents): AuditViolation[] {
  const evidence = buildEvidence(history, number);
  if (!evidence) return [{ code: "altered", message: `The history has no order ${number}.` }];
  const { parts, original, isSigned } = evidence;
  const expectedDigests = new Map(
    Object.entries(parts).map(([path, text]) => [path, computeSha256(text)]),
  );
  if (original) expectedDigests.set(original.path, original.key.slice(-64));

  const paths = new Set([...expectedDigests.keys(), ...Object.keys(files)]);
  paths.delete(HISTORY_FILE);
  const violations = [...paths].flatMap((path): AuditViolation[] => {
    const bytes = files[path];
    if (!bytes) return [{ code: "removed", message: `${path} is missing.` }];
    if (computeSha256(bytes) === expectedDigests.get(path)) return [];
    return [{ code: "altered", message: `${path} is not what the history names.` }];
  });
  if (!isSigned)
    violations.push({ code: "unapproved", message: "The signatures do not cover this draft." });
  return violations;
}

/** Checks the history in `download` against `publicKey`, and its other files against the history. */
export function checkOrderDownload(download: InputFile, publicKey: string): AuditResult {
  const contents = unpackArchive(download);
  const result = checkHistory(contents.history, publicKey);
  // The other files can be compared only with a history that is itself intact.
  const violations = result.intact ? findFileViolations(contents) : result.faults;
  return { ...result, order: contents.number, intact: violations.length === 0, faults: violations };
}
