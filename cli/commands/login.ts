import type { CurrentUser } from "../../contracts/api/sign-in.ts";
import { InvalidInputError } from "../../contracts/invalid-input.ts";
import type { AuditKey } from "../../contracts/job/audit.ts";
import { isLoopback, resolveOrigin } from "../client/address.ts";
import { createRemoteCommand, type RemoteOptions } from "../client/command.ts";
import { buildConfigName, writeConfig } from "../client/config.ts";
import { createApiClient, fetchLocalToken } from "../client/server.ts";
import { printResult } from "../output.ts";

interface LoginOptions extends RemoteOptions {
  as?: string;
  browser: boolean;
}

async function acquireToken(
  origin: string,
  { as: person, browser }: LoginOptions,
): Promise<string> {
  if (person === undefined) {
    const { signIn } = await import("../client/sign-in.ts");
    return signIn(origin, { browser: browser && process.stderr.isTTY });
  }
  if (!isLoopback(origin)) throw new InvalidInputError("--as works only with `countersign start`.");
  return fetchLocalToken(origin, person);
}

export const loginCommand = createRemoteCommand(
  "login",
  "sign in to a stack, for the commands that follow",
)
  .option("--as <person>", "on the local runtime: an id or address in people.csv, with no browser")
  .option("--no-browser", "only print the address to sign in at")
  .addHelpText(
    "after",
    `
A sign-in lasts 8 hours. COUNTERSIGN_TOKEN, if set, is used in its place.

Examples:
  countersign login --as requester
  countersign login --url https://ID.execute-api.eu-west-1.amazonaws.com`,
  )
  .action(async (options: LoginOptions) => {
    const origin = await resolveOrigin(options.url);
    const token = await acquireToken(origin, options);
    const server = createApiClient(origin, token);
    const [me, auditKey] = await Promise.all([
      server.get<CurrentUser>("/me"),
      server.get<AuditKey>("/audit/key"),
    ]);
    await writeConfig(buildConfigName(origin, "token"), token);
    await writeConfig(buildConfigName(origin, "history-key.pem"), auditKey.publicKey);
    await writeConfig("url", origin);
    printResult(
      options,
      { url: origin, ...me },
      `You are ${me.name} (${me.id}) of ${me.company}, at ${origin}`,
    );
    if (process.env.COUNTERSIGN_TOKEN)
      console.error(
        "COUNTERSIGN_TOKEN is set. Until you unset it, commands use that token instead.",
      );
  });
