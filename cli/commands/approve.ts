import { getNextStepNumber } from "../../contracts/api/views.ts";
import { parsePositiveInteger } from "../client/command.ts";
import { createDecisionCommand, type DecisionOptions, sendDecision } from "../client/decide.ts";
import { printRequest } from "../client/request.ts";
import { connectToStack } from "../client/server.ts";

export const approveCommand = createDecisionCommand("approve", "sign your step of a draft")
  .option(
    "--step <number>",
    "with --revision: the step, if you signed an earlier one",
    parsePositiveInteger,
  )
  .addHelpText(
    "after",
    `
If the draft has been changed since the revision that you named or saw, nothing is signed.
Approving over a finding that sets a rule aside needs --comment.

Examples:
  countersign approve ID
  countersign approve ID --revision 2 --comment "Agreed with finance"`,
  )
  .action(async (id: string, options: DecisionOptions) => {
    const server = await connectToStack(options);
    const request = await sendDecision(server, id, "approve", options);
    printRequest(request, server, options);
    // Without `--step`, a second approval by the same person counts as a duplicate of the first,
    // and signs nothing.
    const repeatSignerStep = request.approvers.find(
      ({ signed }) => signed && request.waitingOn.includes(signed.by),
    );
    if (repeatSignerStep)
      console.error(
        `Whoever signed an earlier step needs --step ${getNextStepNumber(request)} for this one.`,
      );
  });
