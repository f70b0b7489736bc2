/** Rejects a well-formed request with the HTTP status code `status`. */
export class HttpError extends Error {
  override readonly name = "HttpError";
  readonly status: 401 | 403 | 404 | 406 | 409 | 413 | 422 | 503;

  constructor(status: HttpError["status"], message: string) {
    super(message);
    this.status = status;
  }
}
