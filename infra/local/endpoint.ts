// The single endpoint at which functions reach every emulated service.
import { text } from "node:stream/consumers";
import { publishCall } from "./call-observer.ts";
import { InvocationError, type LambdaHost, THROTTLED_ERROR } from "./lambda.ts";
import type { Listener } from "./loopback.ts";

/** An error that an AWS SDK deserializes as the exception called `name`. */
export class ServiceError extends Error {
  constructor(name: string, message: string) {
    super(message);
    this.name = name;
  }
}

/** Serves AWS's JSON protocol: the `X-Amz-Target` header selects a method of `actions`. */
export const createJsonListener =
  (actions: object): Listener =>
  async (request, response) => {
    const name = String(request.headers["x-amz-target"]).split(".").at(-1) ?? "";
    const action: unknown = /^[A-Z]/.test(name) && Reflect.get(actions, name);
    response.setHeader("Content-Type", String(request.headers["content-type"]));
    try {
      if (typeof action !== "function")
        throw new ServiceError(
          "UnknownOperationException",
          `The local runtime does not support ${name}`,
        );
      response.end(JSON.stringify(await action.call(actions, JSON.parse(await text(request)))));
    } catch (error) {
      const { name: type, message } = error as Error;
      response
        .writeHead(error instanceof ServiceError ? 400 : 500)
        .end(JSON.stringify({ __type: type, message }));
    }
  };

/** Serves Lambda's Invoke API. */
export const createInvokeListener =
  (lambda: LambdaHost): Listener =>
  async (request, response) => {
    const name = decodeURIComponent(request.url?.split("/")[3] ?? "");
    try {
      response.end(
        JSON.stringify(await lambda.invokeFunction(name, JSON.parse(await text(request)))),
      );
    } catch (error) {
      const { name: errorType, message: errorMessage } = error as Error;
      if (errorType === THROTTLED_ERROR)
        response.writeHead(429, { "X-Amzn-ErrorType": "TooManyRequestsException" });
      else response.writeHead(200, { "X-Amz-Function-Error": "Unhandled" });
      response.end(
        JSON.stringify(
          error instanceof InvocationError ? error.payload : { errorType, errorMessage },
        ),
      );
    }
  };

/** Routes each request by the service name in its signature's credential scope. */
export const routeByService =
  (services: Record<string, Listener>): Listener =>
  (request, response) => {
    const [, role = "", service = ""] =
      /Credential=([^/]+)\/\d+\/[^/]+\/([^/]+)\//.exec(request.headers.authorization ?? "") ?? [];
    publishCall({ role, service }, request, response);
    const listener = Object.hasOwn(services, service) ? services[service] : undefined;
    if (listener) return listener(request, response);
    return response.writeHead(400).end(`The local runtime has no service ${service}`);
  };
