/** A `catch` handler that returns `fallback` for an error named in `names`, and rethrows any other. */
export const recoverFrom =
  <T>(names: readonly string[], fallback: T) =>
  (error: Error): T => {
    if (names.includes(error.name)) return fallback;
    throw error;
  };

/** Whether the SDK sent the failed request more than once, so an earlier attempt may have succeeded. */
export const isRetriedRequest = (error: Error & { $metadata?: { attempts?: number } }): boolean =>
  (error.$metadata?.attempts ?? 1) > 1;
