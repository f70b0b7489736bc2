import { handle } from "@hono/aws-lambda";
import { withObservability } from "../../../lib/runtime/observability.ts";
import { consoleApp } from "./app.ts";

// Everything but HTML is sent as binary, because a CSV file would lose its byte order mark as text.
const handleRequest = handle(consoleApp, {
  isContentTypeBinary: (type) => !type.startsWith("text/html"),
});

export const handler = withObservability((event: Parameters<typeof handleRequest>[0]) =>
  handleRequest(event),
);
