// The lock file: each file's version and digest at the directory's last pull or publish.
import { join } from "node:path";
import * as z from "zod";
import { computeSha256 } from "../../contracts/digest.ts";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import { decodeFileText, type InputFile } from "../../lib/parsing/files/file.ts";
import { createFileOpener, saveFile } from "../files.ts";

const LOCK_FILE_NAME = "countersign.lock";

const Checkout = z.object({
  stack: z.string(),
  files: z.record(z.string(), z.object({ version: z.int(), sha256: z.string() })),
});
export type Checkout = z.infer<typeof Checkout>;

/** Reads the lock file in `directory`. One that belongs to another `stack` is treated as empty. */
export async function readCheckout(directory: string, stack: string): Promise<Checkout> {
  const file = await createFileOpener(directory)(LOCK_FILE_NAME);
  try {
    const checkout = file && Checkout.parse(JSON.parse(decodeFileText(file)));
    return checkout?.stack === stack ? checkout : { stack, files: {} };
  } catch {
    throw new InvalidInputError(
      `${join(directory, LOCK_FILE_NAME)} is damaged. Delete it, and pull again.`,
    );
  }
}

export const isFileUnchanged = ({ files }: Checkout, { name, bytes }: InputFile): boolean =>
  files[name]?.sha256 === computeSha256(bytes);

/** Records in the lock file that `files` match the workspace's `version`. */
export function updateCheckout(
  directory: string,
  checkout: Checkout,
  files: readonly InputFile[],
  version: number,
): Promise<void> {
  const entries = files.map(({ name, bytes }) => [name, { version, sha256: computeSha256(bytes) }]);
  const updatedCheckout = {
    ...checkout,
    files: { ...checkout.files, ...Object.fromEntries(entries) },
  };
  return saveFile(
    join(directory, LOCK_FILE_NAME),
    `${JSON.stringify(updatedCheckout, null, 2)}\n`,
    "w",
  );
}
