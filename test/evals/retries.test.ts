import { expect, test } from "@jest/globals";
import { FAULT_INJECTOR_PATH, getBundlePaths } from "../soak/faults.ts";
import { CHAIR_REQUEST } from "../support/client.ts";
import { type Fault, useStack } from "../support/stack.ts";

const stack = useStack();

/** Crashes the API after its first write (the inbox entry) and before its second (the wake-up). */
const failBeforeWakeUp: Fault = (event, run) => {
  const bundle = getBundlePaths(process.env.ASSEMBLY as string).get("api");
  return run({ bundle, event, fault: "dies between writes", write: 2 }, FAULT_INJECTOR_PATH).then(
    () => Promise.reject(new Error("Out of memory")),
  );
};

test("a retry wakes the job that the first attempt failed to wake, without the sweep", async () => {
  await stack.waitForIdle();
  stack.faults.sweep = async () => null;
  async function postWithRetry(person: string, path: string, body: object) {
    const sendRequest = () =>
      stack.callApi(person, "POST", path, body, { "Idempotency-Key": "one" });
    stack.faults.api = failBeforeWakeUp;
    expect((await sendRequest()).status).toBe(500);
    stack.faults.api = undefined;
    return (await sendRequest()).body;
  }

  const { id } = await postWithRetry("requester", "/requests", CHAIR_REQUEST);
  await stack.waitForStatus(id, "awaiting-approval");
  await stack.waitForIdle();
  await postWithRetry("buyer-1", `/requests/${id}/decisions`, { revision: 1, decision: "approve" });
  await stack.waitForStatus(id, "ordered");
});
