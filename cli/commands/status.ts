import { createRemoteCommand, type RemoteOptions } from "../client/command.ts";
import { fetchRequest, printRequest } from "../client/request.ts";
import { connectToStack } from "../client/server.ts";

export const statusCommand = createRemoteCommand(
  "status",
  "show a request: its draft, and who has it",
)
  .argument("<id>", "the request")
  .action(async (id: string, options: RemoteOptions) => {
    const server = await connectToStack(options);
    printRequest(await fetchRequest(server, id), server, options);
  });
