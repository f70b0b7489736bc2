import { expect, test } from "@jest/globals";
import { waitUntil } from "../support/client.ts";
import { buildSupplierRequest, subscribeToAlerts } from "../support/faults.ts";
import {
  createSubmitTurn,
  UNAVAILABLE_TURN,
  useModelServer,
  withModels,
} from "../support/servers/models-server.ts";
import { useStack } from "../support/stack.ts";

const ZERO_PRICE = { price: { input: 0, output: 0 } };
const primaryModel = useModelServer("bedrock", "first");
const fallbackModel = useModelServer("openai-compatible", "second");
const stack = useStack(
  withModels(() => {
    const modelSettings = {
      model: primaryModel.getSpec(ZERO_PRICE),
      fallback: fallbackModel.getSpec(ZERO_PRICE),
    };
    return { intake: modelSettings, research: modelSettings };
  }),
);

const MONITORS = { text: "2 monitors" };
const buildChoiceTurn = (sku: string, confidence: number) =>
  createSubmitTurn({ choices: [{ item: 1, sku, confidence }] });
/** A valid turn that leaves the choice to the requester, which keeps the job short. */
const VALID_TURN = createSubmitTurn({ choices: [] });
const INVENTED_SKU_TURN = buildChoiceTurn("MON-99", 0.99);

/**
 * Submits `length` requests, for `inventedCount` of which the primary model invents a SKU. Returns
 * the compliance signals.
 */
async function runWindow(inventedCount: number, length = 20) {
  primaryModel.enqueueTurns(
    ...Array.from({ length }, (_, index) =>
      index < inventedCount ? INVENTED_SKU_TURN : VALID_TURN,
    ),
  );
  fallbackModel.enqueueTurns(...Array.from({ length: inventedCount }, () => VALID_TURN));
  const events: any[] = [];
  for (let index = 0; index < length; index++) {
    const id = await stack.submitRequest(MONITORS);
    await stack.waitForStatus(id, "needs-input");
    events.push(...(await stack.listEvents(id)));
  }
  return events.filter(({ code }) => code?.startsWith("compliance"));
}

test("a model that degrades is warned, constrained and replaced", async () => {
  const listPagedAlerts = await subscribeToAlerts(stack);
  expect(await runWindow(2)).toEqual([]);
  expect(await runWindow(3)).toMatchObject([
    {
      type: "warning",
      message: expect.stringMatching(/intake.*first.*founded.* 85%.*down from 90%.* 95%/),
    },
  ]);
  expect(await runWindow(4)).toMatchObject([{ type: "alert", code: "compliance-constrain" }]);
  primaryModel.enqueueTurns(buildChoiceTurn("MON-27", 0.99));
  const id = await stack.submitRequest(MONITORS);
  await stack.waitForStatus(id, { status: "held", toConfirm: ["intake"] });
  await stack.submitDecision("buyer-1", id, "approve", { comment: "That is the one" });
  await stack.waitForStatus(id, "awaiting-approval");

  expect(await runWindow(11, 19)).toMatchObject([{ type: "alert", code: "compliance-stop" }]);

  const requestCount = primaryModel.requests.length;
  fallbackModel.enqueueTurns(buildChoiceTurn("MON-27", 0.99));
  await stack.createPendingRequest(MONITORS);
  expect(primaryModel.requests).toHaveLength(requestCount);
  await waitUntil(async () =>
    expect((await listPagedAlerts()).map(({ code }) => code).toSorted()).toEqual([
      "compliance-constrain",
      "compliance-stop",
    ]),
  );
}, 120_000);

test("after an owner re-enables the agent, two models vote on the item to suggest first", async () => {
  await stack.setSwitch("agent:intake", false);
  const getFirstSuggestion = async () =>
    (await stack.waitForStatus(await stack.submitRequest(MONITORS), "needs-input")).questions[0]
      .choices[0].answer;
  primaryModel.enqueueTurns(VALID_TURN);
  const ruleBasedSku = await getFirstSuggestion();
  const otherSku = ruleBasedSku === "MON-24" ? "MON-27" : "MON-24";

  primaryModel.enqueueTurns(buildChoiceTurn(otherSku, 0.6), buildChoiceTurn(ruleBasedSku, 0.99));
  fallbackModel.enqueueTurns(buildChoiceTurn(otherSku, 0.99));
  expect(await getFirstSuggestion()).toBe(otherSku);
  primaryModel.enqueueTurns(buildChoiceTurn(otherSku, 0.6), buildChoiceTurn(ruleBasedSku, 0.6));
  fallbackModel.enqueueTurns(buildChoiceTurn(ruleBasedSku, 0.6));
  expect(await getFirstSuggestion()).toBe(ruleBasedSku);
  expect([primaryModel.requests.length, fallbackModel.requests.length]).toEqual([5, 2]);
});

const FALSE_POSITIVE_VOTE = createSubmitTurn({ isNamesake: true });
const TRUE_MATCH_VOTE = createSubmitTurn({ isNamesake: false });

test.each([
  [
    "two of three",
    [FALSE_POSITIVE_VOTE, FALSE_POSITIVE_VOTE],
    [TRUE_MATCH_VOTE],
    /^2 of 3 model votes say that .* is a namesake/,
  ],
  [
    "one of three",
    [FALSE_POSITIVE_VOTE, TRUE_MATCH_VOTE],
    [TRUE_MATCH_VOTE],
    /^Treat the possible hit as real: only 1 of 3/,
  ],
  [
    "one, and no more answers",
    [FALSE_POSITIVE_VOTE, UNAVAILABLE_TURN],
    [UNAVAILABLE_TURN],
    /^Treat the possible hit as real/,
  ],
])(
  "with %s voting false positive, a person still decides",
  async (_, primaryTurns, fallbackTurns, advice) => {
    primaryModel.enqueueTurns(...primaryTurns);
    fallbackModel.enqueueTurns(...fallbackTurns);
    const id = await stack.submitRequest(buildSupplierRequest("Elmshadov Maritime Trading"));
    const { suppliers, verdict, screening } = await stack.waitForStatus(id, {
      hold: { code: "supplier-risk" },
    });
    expect(suppliers[0].risk).toBe("high");
    expect(suppliers[0].facts.at(-1).statement).toMatch(advice);
    expect(verdict.findings.map(({ code }) => code)).toContain("sanctions-possible");
    expect(screening.hits).toMatchObject([{ isCleared: false }]);
  },
);
