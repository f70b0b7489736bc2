// Helpers shared by the mail and Slack tests.
import { setTimeout } from "node:timers/promises";
import { waitUntil } from "./client.ts";
import { MINUTE_MS, type Stack } from "./stack.ts";

/** HTML and Slack markup, which every channel must escape. */
export const MARKUP = `<img src=x> <!channel> <https://evil.example|Open> *bold* &amp; "q"`;

export const REQUEST_WITH_MARKUP = {
  reason: `Why ${MARKUP}`,
  lines: [{ description: `What ${MARKUP}`, supplier: `Who ${MARKUP}`, quantity: 1, unitPrice: 5 }],
};

/** Returns a request's deliveries by notification key, such as `sign/1/1/asked/mail/buyer-1`. */
export async function getDeliveries(stack: Stack, id: string) {
  const { items } = await stack.getJson(`/requests/${id}/deliveries`);
  return Object.fromEntries(items.map(({ notice, ...delivery }) => [notice, delivery]));
}

/** Advances the clock past a queue's retry delay, repeatedly, until `check` passes. */
export const waitForRetry = <T>(stack: Stack, check: () => T | Promise<T>) =>
  waitUntil(async () => {
    // A function that is still running when the clock jumps times out.
    await setTimeout(250);
    stack.runtime.clock.advanceTime(2 * MINUTE_MS);
    return waitUntil(check, 8);
  });
