/** A problem with a supplier's agent. Approvers read the message, so it never quotes the supplier. */
export class SupplierAgentError extends Error {
  override readonly name = "SupplierAgentError";
}

/**
 * Searches the `cause` chain of `error`,
 * because libraries wrap errors in messages that quote the supplier.
 */
export function findSupplierAgentError(error: unknown): SupplierAgentError | undefined {
  if (error instanceof SupplierAgentError) return error;
  return error instanceof Error ? findSupplierAgentError(error.cause) : undefined;
}
