// The client of the backend function, which is the gateway's only access to requests.
import { HTTPException } from "hono/http-exception";
import type {
  AssistantOperation,
  BackendCall,
  OperationOutput,
} from "../../../contracts/api/assistants.ts";
import { type Problem, toProblem } from "../../../lib/runtime/problem.ts";
import { requireEnv } from "../../../lib/stores/environment.ts";

type BackendResponse = { result: unknown } | { problem: Problem };

/** Between the timeouts of the invoked function (25 s) and of this one (29 s). */
const TIMEOUT_MS = 27_000;

/** Does not retry: every operation is idempotent, and the assistant is the only retry layer. */
async function invokeBackend(call: BackendCall): Promise<BackendResponse> {
  const { invokeFunction } = await import("../../../lib/aws/lambda.ts");
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  return (await invokeFunction(requireEnv("DESK_FUNCTION"), call, signal)) as BackendResponse;
}

/** A backend client that is scoped to one HTTP request. */
export class BackendClient {
  /** Set if the backend rejected the token. Clients expect that as an HTTP 401. */
  authenticationError: HTTPException | undefined;
  readonly #token: string;

  constructor(token: string) {
    this.#token = token;
  }

  /** Returns the operation's result, or throws an `HTTPException` whose message is safe to show. */
  async runOperation<E extends AssistantOperation>(
    operation: E,
    input: unknown,
  ): Promise<OperationOutput<E>> {
    const response = await invokeBackend({ token: this.#token, errand: operation, input }).catch(
      (error: Error) => ({
        problem: toProblem(error),
      }),
    );
    if ("result" in response) return response.result as OperationOutput<E>;
    const error = new HTTPException(response.problem.status, { message: response.problem.detail });
    if (error.status === 401) this.authenticationError = error;
    throw error;
  }
}
