import { InvalidInputError } from "../contracts/invalid-input.ts";

/** The result is negative: refused, blocked or not intact. */
export const EXIT_NEGATIVE_RESULT = 1;
/** The arguments are invalid, or the input can't be read. */
export const EXIT_USAGE_ERROR = 2;
/** The server did not respond in time. The command is safe to retry. */
export const EXIT_NO_RESPONSE = 3;

/** Ends the command with `message` on stderr and the status `exitCode`. */
export class CommandError extends Error {
  override readonly name = "CommandError";
  readonly exitCode: number;

  constructor(exitCode: number, message: string) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Prints an expected `error` and exits with its status. Rethrows any other error. */
export function exitOnCommandError(error: unknown): never {
  if (!(error instanceof InvalidInputError || error instanceof CommandError)) throw error;
  console.error(error.message);
  // Exit explicitly, so that handles opened before the error do not keep the process alive.
  process.exit(error instanceof CommandError ? error.exitCode : EXIT_USAGE_ERROR);
}
