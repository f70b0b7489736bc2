import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { InvalidInputError } from "../../../contracts/invalid-input.ts";

export interface InputFile {
  /** The name used in messages. Its extension selects the parser. */
  name: string;
  bytes: Uint8Array;
}

/** Opens a file in a directory by `name`. Resolves to undefined if it does not exist. */
export type FileOpener = (name: string) => Promise<InputFile | undefined>;

export const MEGABYTE = 1024 * 1024;

/** Decodes a file saved as UTF-8, UTF-16 or Windows-1252. */
export const decodeFileText = ({ bytes }: InputFile): string =>
  legacyHookDecode(bytes, isUtf8(bytes) ? "utf-8" : "windows-1252");

/** Returns the extension in lower case without the dot, or "" if there is none. */
export const getFileExtension = (name: string): string =>
  /\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? "";

export const createTooLargeError = (name: string, maxBytes: number): InvalidInputError =>
  new InvalidInputError(`${name} is over the limit of ${maxBytes / MEGABYTE} MB`);

/** Throws `InvalidInputError` if `sizeBytes` exceeds `maxBytes`. */
export function assertSizeLimit(name: string, sizeBytes: number, maxBytes: number): void {
  if (sizeBytes > maxBytes) throw createTooLargeError(name, maxBytes);
}
