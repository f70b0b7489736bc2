import { Logger } from "@aws-lambda-powertools/logger";
import { injectLambdaContext } from "@aws-lambda-powertools/logger/middleware";
import { Metrics } from "@aws-lambda-powertools/metrics";
import middy from "@middy/core";
import type { Context } from "aws-lambda";
import { type MetricName, STACK_NAME_VARIABLE } from "../../contracts/governance/monitoring.ts";
import { exportSpans } from "./span-export.ts";
import { recordSpans, type Span } from "./spans.ts";

export const logger = new Logger();
export const metrics = new Metrics({ serviceName: process.env[STACK_NAME_VARIABLE] });

/** Increments a metric and publishes it immediately, so the count survives a later crash. */
export const incrementMetric = (name: MetricName): void =>
  void metrics.singleMetric().addMetric(name, "Count", 1);

/** The time reserved for logging and returning an error before Lambda's timeout. */
const TIMEOUT_MARGIN_MS = 250;

export type Handler<Event, Result> = (event: Event, context: Context) => Promise<Result>;

/**
 * Adds logging, metrics and tracing to `handler`.
 * Events are never logged, because they contain users' text.
 */
export function withObservability<Event, Result>(
  handler: Handler<Event, Result>,
): Handler<Event, Result> {
  const publishMetrics = (): void => {
    if (metrics.hasStoredMetrics()) metrics.publishStoredMetrics();
  };
  const wrappedHandler = middy<Event, Result>({ timeoutEarlyInMillis: TIMEOUT_MARGIN_MS })
    .use(injectLambdaContext(logger, { resetKeys: true }))
    .use({
      after: publishMetrics,
      onError({ error }) {
        logger.error("The function failed", { error });
        publishMetrics();
      },
    })
    .handler(handler) as Handler<Event, Result>;

  return async (event, context) => {
    const spans: Span[] = [];
    try {
      return await recordSpans(spans, () => wrappedHandler(event, context));
    } finally {
      await exportSpans(spans, context, (error) => logger.warn("Spans were lost", { error }));
    }
  };
}
