// Advances a running stack's clock by whole days.
import { expect } from "@jest/globals";
import { getUtcDate } from "../../lib/values/calendar.ts";
import { waitUntil } from "./client.ts";
import type { Stack } from "./stack.ts";

export const getCurrentDate = ({ runtime }: Stack) => getUtcDate(new Date(runtime.clock.now()));

/** Advances to noon UTC `dayCount` days later, and waits until the previous day has closed. */
export async function advanceDays(stack: Stack, dayCount = 1) {
  const { clock } = stack.runtime;
  const date = Temporal.PlainDate.from(getUtcDate(new Date(clock.now()))).add({ days: dayCount });
  const noonMs = date.toZonedDateTime({ timeZone: "UTC", plainTime: "12:00" }).epochMilliseconds;
  const until = date.subtract({ days: 1 }).toString();
  await stack.waitForIdle();
  const { promise: reviewsFinished, resolve } = Promise.withResolvers();
  stack.faults.reviews = (_, run) => run().finally(() => resolve(undefined));
  clock.advanceTime(noonMs - clock.now());
  await reviewsFinished;
  await waitUntil(async () => expect(await stack.getJson("/figures")).toMatchObject({ until }));
}
