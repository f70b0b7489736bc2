import { createDecisionCommand, type DecisionOptions, sendDecision } from "../client/decide.ts";
import { printRequest } from "../client/request.ts";
import { connectToStack } from "../client/server.ts";

export const rejectCommand = createDecisionCommand(
  "reject",
  "turn a draft down, which ends the request",
).action(async (id: string, options: DecisionOptions) => {
  const server = await connectToStack(options);
  printRequest(await sendDecision(server, id, "reject", options), server, options);
});
