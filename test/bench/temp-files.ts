// Temporary files that are deleted when the process exits.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const rootDirectory = mkdtempSync(join(tmpdir(), "countersign-bench-"));
process.on("exit", () => rmSync(rootDirectory, { recursive: true, force: true, maxRetries: 3 }));

export const createTempDirectory = () => mkdtempSync(join(rootDirectory, "part-"));

/** Writes `text` to the file `name` in `directory`, and returns its path. */
export function writeTempFile(name: string, text: string, directory = createTempDirectory()) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}
