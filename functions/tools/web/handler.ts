import { lookup } from "node:dns/promises";
import { get } from "node:https";
import { createWebToolHandler } from "./server.ts";

export const handler = createWebToolHandler({
  get,
  resolve: (hostname) => lookup(hostname, { all: true }),
});
