// Grades each agent's part of a case.
import type { AgentName } from "../../contracts/agents/agent-registry.ts";
import { formatOrderSubject, type Order } from "../../contracts/purchasing/order.ts";
import { listMismatches } from "./expected-result.ts";
import type { CaseRun } from "./runs.ts";

/** One sample of an agent's work. It is correct if `errors` is empty. */
export interface Grade {
  agent: AgentName;
  errors: string[];
}

export const hasQuestions = ({ view }: CaseRun): boolean => view.questions.length > 0;

/** Returns the job's status and reason if it has neither a verdict nor a question. */
export const listHaltErrors = (run: CaseRun): string[] =>
  run.view.verdict || hasQuestions(run) ? [] : [`It is ${run.view.status}: ${run.view.reason}`];

/** An agent is graded only if the agents before it were correct, so that each error counts once. */
export function gradeRun(run: CaseRun): Grade[] {
  const { expected = {}, view, events, mayAsk } = run;
  const grades: Grade[] = [];
  const recordGrade = (agent: AgentName, errors: string[]): boolean =>
    grades.push({ agent, errors }) > 0 && errors.length === 0;
  const compareFields = (...fields: (keyof typeof expected & keyof typeof view)[]): string[] =>
    fields.flatMap((field) => listMismatches(expected[field], view[field], [field]));

  if (hasQuestions(run)) {
    const isCorrect = mayAsk === true || !expected.verdict;
    recordGrade("intake", isCorrect ? [] : [`It asked: ${view.questions[0]?.text}`]);
    return grades;
  }
  const request = events.find((event) => event.type === "understood")?.request;
  const intakeErrors = expected.verdict
    ? listMismatches(expected.request, request, ["request"])
    : ["It should have asked"];
  if (!recordGrade("intake", request ? intakeErrors : listHaltErrors(run))) return grades;
  if (!recordGrade("orchestrator", [...listHaltErrors(run), ...compareFields("drafts")]))
    return grades;

  for (const expectedReport of (expected.suppliers ?? []) as { supplier: string }[]) {
    const report = view.suppliers.find(({ supplier }) => supplier === expectedReport.supplier);
    recordGrade(
      "research",
      listMismatches(expectedReport, report, ["research", expectedReport.supplier]),
    );
  }
  if (expected.challenge) recordGrade("contrarian", compareFields("challenge"));
  if (!recordGrade("policy", compareFields("baseNet", "verdict", "approvers"))) return grades;

  for (const expectedOrder of (expected.orders ?? []) as Order[]) {
    const placedOrders = view.orders.filter(
      (order) => formatOrderSubject(order) === formatOrderSubject(expectedOrder),
    );
    recordGrade(
      "order",
      listMismatches([expectedOrder], placedOrders, ["orders", expectedOrder.supplier]),
    );
  }
  return grades;
}
