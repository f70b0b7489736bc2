import { expect, jest, test } from "@jest/globals";
import { Clock } from "../../infra/local/clock.ts";

test("a stopped clock clears its timers and sets no new ones", () => {
  jest.useFakeTimers();
  const clock = new Clock();
  clock.runAfter(1000, jest.fn());
  expect(jest.getTimerCount()).toBe(1);
  clock.stopTimers();
  clock.runAfter(1000, jest.fn());
  expect(jest.getTimerCount()).toBe(0);
  jest.useRealTimers();
});
