// The configuration of every SDK client. Each module that creates a client is imported dynamically,
// so a function loads only the clients that it calls, and only on its first call.

const CONNECTION_TIMEOUT_MS = 3000;
const DEFAULT_TIMEOUT_MS = 5000;
const DEFAULT_MAX_ATTEMPTS = 4;

export interface ClientOptions {
  /** Applies to each attempt: to the wait for the response headers, and to any pause in the body. */
  timeoutMs?: number;
  /** 1, where another layer retries. */
  maxAttempts?: number;
}

export interface ClientConfig {
  maxAttempts: number;
  disableClockSkewCorrection: boolean;
  requestHandler: {
    connectionTimeout: number;
    requestTimeout: number;
    throwOnRequestTimeout: boolean;
    socketTimeout: number;
  };
}

/** The SDK resolves the region, credentials and endpoint, and backs off between attempts. */
export const createClientConfig = ({
  timeoutMs = DEFAULT_TIMEOUT_MS,
  maxAttempts = DEFAULT_MAX_ATTEMPTS,
}: ClientOptions = {}): ClientConfig => ({
  maxAttempts,
  // With correction on, the SDK retries any error whose `Date` header shows skew, even a failed
  // condition, which would then look like a write whose first response was lost.
  disableClockSkewCorrection: true,
  requestHandler: {
    connectionTimeout: CONNECTION_TIMEOUT_MS,
    requestTimeout: timeoutMs,
    // Without this, `requestTimeout` only logs a warning.
    throwOnRequestTimeout: true,
    // `requestTimeout` ends with the response headers, so this is what aborts a stalled body.
    socketTimeout: timeoutMs,
  },
});
