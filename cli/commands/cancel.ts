import { createRemoteCommand, type RemoteOptions } from "../client/command.ts";
import { postRequestAction, printRequest } from "../client/request.ts";
import { connectToStack } from "../client/server.ts";

export const cancelCommand = createRemoteCommand(
  "cancel",
  "withdraw a request, as its requester or a buyer",
)
  .argument("<id>", "the request")
  .option("--comment <text>", "why")
  .action(async (id: string, options: RemoteOptions & { comment?: string }) => {
    const server = await connectToStack(options);
    printRequest(
      await postRequestAction(server, id, "cancel", { comment: options.comment }),
      server,
      options,
    );
  });
