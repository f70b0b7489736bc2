// Counts the tokens that a free-text request for a new supplier uses until its first approver.
import assert from "node:assert/strict";
import type { Figure } from "../figures.ts";
import { FREE_TEXT_REQUEST, startStackWithModels } from "../model.ts";
import { sumValues } from "../timing.ts";

export async function measurePart(): Promise<Figure[]> {
  const stack = await startStackWithModels();
  const id = await stack.submitRequest(FREE_TEXT_REQUEST);
  const { status, usage, suppliers, questions } = await stack.callApi("auditor", `/requests/${id}`);
  const { items } = await stack.callApi("auditor", `/requests/${id}/events`);
  await stack.close();

  const eventsWithTokens = items
    .flatMap(({ events }) => events)
    .filter((event) => event.type === "returned" && event.usage.tokens);
  const eventsByAgent = [...Map.groupBy<string, any>(eventsWithTokens, ({ agent }) => agent)];
  assert.equal(status, "awaiting-approval", JSON.stringify(questions));
  assert.match(JSON.stringify(suppliers), /Its website says/);
  assert.equal(eventsByAgent[0][0], "intake");
  const agentTotals = eventsByAgent.map(
    ([agent, tasks]) => `${agent} ${sumValues(tasks.map((task) => task.usage.tokens))}`,
  );
  return [
    {
      measure: "Free text from a new supplier",
      value: usage.tokens,
      unit: "tokens",
      atMost: 6000,
      note: `${agentTotals.join(", ")}; a scripted model that counts a token for 3 bytes`,
    },
  ];
}
