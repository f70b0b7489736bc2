// Runs an assistant operation with the API's IAM role. The gateway can invoke this function, but
// has no access to any store.
import type * as z from "zod";
import {
  ASSISTANT_OPERATIONS,
  type AssistantOperation,
  BackendCall,
  type OperationInput,
  type OperationOutput,
} from "../../../contracts/api/assistants.ts";
import { parseInput } from "../../../contracts/invalid-input.ts";
import { withObservability } from "../../../lib/runtime/observability.ts";
import { toProblem } from "../../../lib/runtime/problem.ts";
import { authenticateBearerToken } from "./bearer.ts";
import { operationHandlers } from "./operations.ts";

const schemas: {
  [E in AssistantOperation]: {
    input: z.ZodType<OperationInput<E>>;
    output: z.ZodType<OperationOutput<E>>;
  };
} = ASSISTANT_OPERATIONS;

async function runOperation<E extends AssistantOperation>(
  operation: E,
  token: string,
  rawInput: unknown,
): Promise<OperationOutput<E>> {
  const { input, output } = schemas[operation];
  const caller = await authenticateBearerToken(token);
  // Parsing strips every field that the operation's output schema does not declare.
  return output.parse(
    await operationHandlers[operation](caller, parseInput(input, rawInput, "The message")),
  );
}

export const handler = withObservability((event) => {
  const { errand: operation, token, input } = BackendCall.parse(event);
  return runOperation(operation, token, input).then(
    (result) => ({ result }),
    (error: Error) => ({ problem: toProblem(error) }),
  );
});
