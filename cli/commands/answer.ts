import { collectPairs, createRemoteCommand, type RemoteOptions } from "../client/command.ts";
import { postRequestAction, printRequest } from "../client/request.ts";
import { connectToStack } from "../client/server.ts";

export const answerCommand = createRemoteCommand(
  "answer",
  "answer the questions about a request of yours",
)
  .argument("<id>", "the request")
  .argument(
    "<question=answer...>",
    "each question's id, as `status` shows it, and your answer",
    collectPairs,
  )
  .action(async (id: string, answers: Record<string, string>, options: RemoteOptions) => {
    const server = await connectToStack(options);
    printRequest(await postRequestAction(server, id, "answers", { answers }), server, options);
  });
