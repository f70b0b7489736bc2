import { LimitName } from "../../contracts/governance/limits.ts";
import { collectPairs, createRemoteCommand, type RemoteOptions } from "../client/command.ts";
import { postRequestAction, printRequest } from "../client/request.ts";
import { connectToStack } from "../client/server.ts";

interface ResumeOptions extends RemoteOptions {
  limit?: Record<string, string>;
  comment?: string;
}

/** Anything but a plain number is passed on unchanged, so that the server reports the error. */
const parseLimitValue = (text: string): number | string =>
  /^\d+(\.\d+)?$/.test(text) ? Number(text) : text;

export const resumeCommand = createRemoteCommand(
  "resume",
  "let a stopped request go on, as an owner",
)
  .argument("<id>", "the request")
  .option(
    "--limit <name=number>",
    "a new hard limit for this request; repeat it for several",
    collectPairs,
  )
  .option("--comment <text>", "why")
  .addHelpText(
    "after",
    `
Limits: ${LimitName.options.join(", ")}.

Example:
  countersign resume ID --limit tokens=400000`,
  )
  .action(async (id: string, options: ResumeOptions) => {
    const { limit = {}, comment } = options;
    const limits = Object.fromEntries(
      Object.entries(limit).map(([name, text]) => [name, parseLimitValue(text)]),
    );
    const server = await connectToStack(options);
    printRequest(
      await postRequestAction(server, id, "resume", { limits, comment }),
      server,
      options,
    );
  });
