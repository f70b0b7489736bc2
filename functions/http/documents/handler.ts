import { handle } from "@hono/aws-lambda";
import { withObservability } from "../../../lib/runtime/observability.ts";
import { app } from "./app.ts";

const handleEvent = handle(app);

export const handler = withObservability((event: Parameters<typeof handleEvent>[0]) =>
  handleEvent(event),
);
