// Emulates EventBridge pattern and schedule rules. Failed deliveries of events are retried.
import { randomUUID } from "node:crypto";
import type { DatabaseSync } from "node:sqlite";
import type { Clock } from "./clock.ts";
import { ServiceError } from "./endpoint.ts";
import { QUOTAS } from "./quotas.ts";
import { ACCOUNT, parseLogicalId, REGION, type Template, throwUnsupported } from "./template.ts";

interface Pattern {
  [field: string]: unknown[] | Pattern;
}

interface RuleProperties {
  EventBusName?: string;
  EventPattern?: Pattern;
  ScheduleExpression?: string;
  Targets: { Arn: string; Id: string }[];
}

export interface EventEntry {
  EventBusName?: string;
  Source: string;
  DetailType: string;
  Detail: string;
}

/** Matches Lambda's asynchronous invocation: two retries, one minute apart. */
const MAX_RETRIES = 2;
const MINUTE_MS = 60_000;

const matchesPattern = (pattern: Pattern, value: unknown): boolean =>
  Object.entries(pattern).every(([field, expected]) => {
    const actual = (value as Record<string, unknown> | undefined)?.[field];
    return Array.isArray(expected) ? expected.includes(actual) : matchesPattern(expected, actual);
  });

const isLiteralPattern = (pattern: Pattern): boolean =>
  Object.values(pattern).every((expected) =>
    Array.isArray(expected)
      ? expected.every((candidate) => typeof candidate !== "object")
      : isLiteralPattern(expected),
  );

function parseIntervalMs(schedule: string): number {
  const [, count, unit = ""] =
    /^rate\((\d+) (minute|hour|day)s?\)$/.exec(schedule) ??
    throwUnsupported(`the schedule ${schedule}`);
  return Number(count) * MINUTE_MS * ({ hour: 60, day: 1440 }[unit] ?? 1);
}

/** As on AWS, a queue accepts events only if it has a queue policy. */
const canReceiveEvents = (template: Template, target: string): boolean =>
  /^arn:aws:(lambda|sns):/.test(target) ||
  template
    .listResources<{ Queues: string[] }>("AWS::SQS::QueuePolicy")
    .some(({ properties }) =>
      properties.Queues.map(parseLogicalId).includes(parseLogicalId(target)),
    );

interface BusOptions {
  template: Template;
  database: DatabaseSync;
  clock: Clock;
  deliverEvent: (target: string, event: object) => Promise<unknown>;
}

export class EventBridge {
  readonly #options: BusOptions;
  readonly #rules: RuleProperties[];

  constructor(options: BusOptions) {
    this.#options = options;
    this.#rules = options.template
      .listResources<RuleProperties>("AWS::Events::Rule")
      .map(({ id, properties }) => {
        if (!isLiteralPattern(properties.EventPattern ?? {}))
          throwUnsupported(`content filters in a rule (${id})`);
        const isSupportedTarget = ({
          Arn,
          Id: _,
          ...extraProperties
        }: RuleProperties["Targets"][number]): boolean =>
          canReceiveEvents(options.template, Arn) && Object.keys(extraProperties).length === 0;
        if (!properties.Targets.every(isSupportedTarget)) throwUnsupported(`the targets of ${id}`);
        return properties;
      });
    options.database.exec(
      "CREATE TABLE IF NOT EXISTS undelivered (id INTEGER PRIMARY KEY, target TEXT, event TEXT)",
    );
  }

  /** Delivers the events that the previous run left undelivered, and starts the schedules. */
  startDelivery(): void {
    const { database, clock, deliverEvent } = this.#options;
    for (const row of database.prepare("SELECT * FROM undelivered").all()) {
      void this.#deliverWithRetries(
        Number(row.id),
        String(row.target),
        JSON.parse(String(row.event)),
      );
    }
    for (const { ScheduleExpression, Targets } of this.#rules) {
      if (!ScheduleExpression) continue;
      // A failed scheduled invocation is not retried, because the next one follows.
      const invokeTargets = (): void =>
        Targets.forEach(({ Arn }) => void deliverEvent(Arn, {}).catch(() => undefined));
      clock.runEvery(parseIntervalMs(ScheduleExpression), invokeTargets);
    }
  }

  PutEvents({ Entries }: { Entries: EventEntry[] }): object {
    const { entries: maxEntries, request: maxRequestBytes } = QUOTAS.events;
    if (Entries.length > maxEntries)
      throw new ServiceError(
        "ValidationException",
        `A request takes at most ${maxEntries} entries.`,
      );
    const countedFields = Entries.flatMap(({ Source, DetailType, Detail }) => [
      Source,
      DetailType,
      Detail,
    ]);
    if (Buffer.byteLength(countedFields.join("")) >= maxRequestBytes)
      throw new ServiceError("ValidationException", "The entries must be under 1 MB in all.");
    return {
      FailedEntryCount: 0,
      Entries: Entries.map((entry) => ({ EventId: this.publishEvent(entry) })),
    };
  }

  /** Delivers the event to the targets of every matching rule, and returns its id. */
  publishEvent({ EventBusName, Source, DetailType, Detail }: EventEntry): string {
    const { database, clock } = this.#options;
    const time = new Date(clock.now()).toISOString();
    const event = {
      version: "0",
      id: randomUUID(),
      source: Source,
      "detail-type": DetailType,
      account: ACCOUNT,
      region: REGION,
      time,
      detail: JSON.parse(Detail),
    };
    const targets = this.#rules
      .filter(
        (rule) =>
          rule.EventBusName === EventBusName &&
          rule.EventPattern &&
          matchesPattern(rule.EventPattern, event),
      )
      .flatMap(({ Targets }) => Targets);
    for (const { Arn } of targets) {
      const row = database
        .prepare("INSERT INTO undelivered (target, event) VALUES (?, ?)")
        .run(Arn, JSON.stringify(event));
      void this.#deliverWithRetries(Number(row.lastInsertRowid), Arn, event);
    }
    return event.id;
  }

  async #deliverWithRetries(
    id: number,
    target: string,
    event: object,
    retriesLeft = MAX_RETRIES,
  ): Promise<void> {
    const { database, clock, deliverEvent } = this.#options;
    const isDelivered = await deliverEvent(target, event).then(
      () => true,
      () => false,
    );
    if (!database.isOpen) return;
    if (isDelivered || retriesLeft === 0)
      database.prepare("DELETE FROM undelivered WHERE id = ?").run(id);
    else
      clock.runAfter(
        MINUTE_MS,
        () => void this.#deliverWithRetries(id, target, event, retriesLeft - 1),
      );
  }
}
