import * as z from "zod";
import { ASSISTANTS_CLIENT_NAME } from "../../contracts/api/assistants.ts";
import { InvalidInputError, parseInput } from "../../contracts/invalid-input.ts";
import { createFileOpener } from "../files.ts";

/** The other context keys concern AWS, or would send traces and sign-ins off this machine. */
const CdkJson = z.object({
  context: z
    .object({ systems: z.unknown().optional(), [ASSISTANTS_CLIENT_NAME]: z.unknown().optional() })
    .default({}),
});

function parseCdkJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new InvalidInputError(`cdk.json is not JSON: ${(error as Error).message}`);
  }
}

/** Returns the locally applicable context from cdk.json in `directory`, or `{}` without that file. */
export async function loadLocalContext(directory: string): Promise<object> {
  const file = await createFileOpener(directory)("cdk.json");
  return file ? parseInput(CdkJson, parseCdkJson(file.bytes), "cdk.json").context : {};
}
