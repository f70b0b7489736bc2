// A loopback endpoint for every SDK client, which answers each request with the next scripted response.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach } from "@jest/globals";

export type Responder = (response: ServerResponse) => unknown;

export const respondWith =
  (status: number, body = "", headers = {}): Responder =>
  (response) =>
    response.writeHead(status, headers).end(body);

export const respondWithJson = (body: object) => respondWith(200, JSON.stringify(body));

export const respondWithError = (name: string, headers = {}) =>
  respondWith(400, JSON.stringify({ __type: `com.amazonaws#${name}`, message: "No" }), headers);

export const dropConnection: Responder = (response) => response.destroy();
export const neverRespond: Responder = () => undefined;
export const stallBody: Responder = (response) =>
  response.writeHead(200, { "Content-Length": 99 }).write("{");
export const truncateBody: Responder = (response) =>
  response.writeHead(200, { "Content-Length": 99 }).write("{}", () => response.destroy());

export function useScriptedEndpoint() {
  const endpoint = { responders: [] as Responder[], requestBodies: [] as string[] };
  async function handleRequest(request: IncomingMessage, response: ServerResponse) {
    endpoint.requestBodies.push(await text(request));
    endpoint.responders.shift()!(response);
  }
  const server = createServer((request, response) => void handleRequest(request, response));
  beforeAll(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    Object.assign(process.env, {
      AWS_ENDPOINT_URL: `http://127.0.0.1:${(server.address() as any).port}`,
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: "local",
      AWS_SECRET_ACCESS_KEY: "local",
      AWS_EC2_METADATA_DISABLED: "true",
    });
  });
  beforeEach(() => void (endpoint.requestBodies = []));
  afterAll(() => server.close().closeAllConnections());
  return endpoint;
}
