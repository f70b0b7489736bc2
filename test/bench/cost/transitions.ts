// Counts the state transitions that Step Functions would bill.
import assert from "node:assert/strict";
import { StateMachine } from "aws-local-stepfunctions";
import type { Template } from "../../../infra/local/template.ts";

/** AWS's pricing examples count an execution's start and end in addition to its states. */
const START_AND_END_TRANSITIONS = 2;

const listTaskStates = ({ States }): string[] =>
  Object.entries<any>(States).flatMap(([name, state]) => {
    if (state.ItemProcessor) return listTaskStates(state.ItemProcessor);
    return state.Type === "Task" ? [name] : [];
  });

/**
 * Replays one execution of the template's state machine from `orchestratorResults`, and counts
 * every state that is entered, including those inside a Map.
 */
export async function countTransitions(template: Template, input: any, orchestratorResults: any[]) {
  const [{ properties }] = template.listResources<any>("AWS::StepFunctions::StateMachine");
  const definition = JSON.parse(properties.DefinitionString);
  const remainingResults = [...orchestratorResults];
  const handlers = listTaskStates(definition).map((name) => [
    name,
    async () => (name === definition.StartAt ? remainingResults.shift() : {}),
  ]);
  const machine = new StateMachine(definition, { validationOptions: { noValidate: true } });
  const { eventLogs, result } = machine.run(input, {
    context: { Task: { Token: "token" } },
    overrides: { taskResourceLocalHandlers: Object.fromEntries(handlers) },
  });
  const [events] = await Promise.all([Array.fromAsync(eventLogs), result]);
  assert.deepEqual(remainingResults, []);
  return events.filter(({ type }) => type === "StateEntered").length + START_AND_END_TRANSITIONS;
}
