import { resolveOrigin } from "../client/address.ts";
import { createRemoteCommand, type RemoteOptions } from "../client/command.ts";
import { buildConfigName, deleteConfig } from "../client/config.ts";
import { printResult } from "../output.ts";

export const logoutCommand = createRemoteCommand(
  "logout",
  "remove a stack's token from this machine",
).action(async (options: RemoteOptions) => {
  const origin = await resolveOrigin(options.url);
  await deleteConfig(buildConfigName(origin, "token"));
  printResult(options, { url: origin }, `The token for ${origin} is removed.`);
});
