// The real web tool on a fake network with one page, which exceeds the limit on a model's input.
import { createWebToolHandler } from "../../functions/tools/web/server.ts";
import { createScriptedNetwork } from "../support/servers/scripted-network.ts";

const body = `<h1>Elm Joinery</h1>${"<p>We make oak furniture to measure.</p>".repeat(300)}`;

export const handler = createWebToolHandler(
  createScriptedNetwork({ "https://elm.example/": { body } }),
);
