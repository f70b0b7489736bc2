import type { RefusalCode, TaskOutcome } from "../../contracts/governance/envelope.ts";

type RefusalDetails = Pick<Extract<TaskOutcome, { outcome: "refusal" }>, "needs" | "to" | "until">;

/**
 * A worker throws this to end its task with a reason.
 * It is a valid response, so it trips no breaker.
 */
export class RefusalError extends Error {
  override readonly name = "RefusalError";
  readonly code: RefusalCode;
  readonly details: RefusalDetails;

  constructor(code: RefusalCode, message: string, details: RefusalDetails = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }
}
