import { type BusEventDetail, EVENT_SOURCE } from "../../contracts/governance/messages.ts";
import { LOG_MESSAGES } from "../../contracts/governance/monitoring.ts";
import { requireEnv } from "../stores/environment.ts";
import { logger } from "./observability.ts";

const MAX_ENTRIES_PER_CALL = 10;

export type BusEvent = BusEventDetail & { type: "alert" | "warning" | "finished" };

/** Publishes `events` to the event bus. Throws if any of them is rejected. */
export async function publishEvents(events: readonly BusEvent[]): Promise<void> {
  for (let offset = 0; offset < events.length; offset += MAX_ENTRIES_PER_CALL) {
    const Entries = events
      .slice(offset, offset + MAX_ENTRIES_PER_CALL)
      .map(({ type, ...detail }) => ({
        EventBusName: requireEnv("EVENT_BUS"),
        Source: EVENT_SOURCE,
        DetailType: type,
        Detail: JSON.stringify(detail),
      }));
    const { putEvents } = await import("../aws/eventbridge.ts");
    const { FailedEntryCount } = await putEvents({ Entries });
    if (FailedEntryCount) throw new Error(`PutEvents failed for ${FailedEntryCount} events`);
  }
  // `message` may quote users' text, so it is not logged.
  for (const { message: _, ...event } of events)
    if (event.type !== "finished") logger.warn(LOG_MESSAGES.announced, event);
}
