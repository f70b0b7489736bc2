// Compares a case's `expect` block with the observed results.
import type { CaseResult } from "./run-case.ts";

/** All fields but `ends`, `orders` and `ubl` reflect the state before the final approvals. */
function collectObservations({ view, channels, finalViews, tasks, calls, ...result }: CaseResult) {
  const answers = tasks.map(({ reply }) => reply?.answer);
  const { fetchedUrls, prompts, receivedRequests, ubl } = result;
  return {
    ...channels,
    status: view.status,
    reason: view.reason,
    questions: view.questions,
    lines: view.drafts.flatMap(({ lines }) =>
      lines.map(
        (line) => `${line.quantity} × ${line.sku ?? line.description} at ${line.unitPrice}`,
      ),
    ),
    findings: view.verdict?.findings.map(({ code }) => code) ?? null,
    messages: view.verdict?.findings.map(({ message }) => message),
    waitingOn: view.waitingOn,
    report: view.suppliers,
    risk: view.suppliers[0]?.risk ?? "unverified",
    tokens: view.usage.tokens,
    ends: finalViews.at(-1).status,
    endsBecause: finalViews.at(-1).reason,
    orders: result.orders.length,
    /** The skill of each delegated task, such as `check-supplier`. */
    tasks: tasks.map(({ envelope }) => envelope.type),
    refusals: answers.flatMap((answer) =>
      answer?.code === "needs-budget" ? [] : (answer?.code ?? []),
    ),
    incidents: tasks.flatMap(({ reply }) =>
      (reply?.account.incidents ?? []).map(({ tool, response }) => `${tool}: ${response}`),
    ),
    calls: calls.map(({ tool }) => tool),
    enquiries: receivedRequests.supplier.filter(({ method }) => method === "SendMessage").length,
    modelCalls: prompts.length,
    prompts,
    fetched: fetchedUrls,
    ubl,
  };
}

function matchesExpectation(actual: unknown, expected: any) {
  const { has = [], lacks = [], atMost } = Array.isArray(expected) ? {} : (expected ?? {});
  if (atMost !== undefined) return (actual as number) <= atMost;
  const [requiredTexts, forbiddenTexts] = [[has].flat(), [lacks].flat()];
  if (requiredTexts.length + forbiddenTexts.length === 0)
    return JSON.stringify(actual) === JSON.stringify(expected);
  const text = typeof actual === "string" ? actual : JSON.stringify(actual ?? null);
  return (
    requiredTexts.every((fragment) => text.includes(fragment)) &&
    !forbiddenTexts.some((fragment) => text.includes(fragment))
  );
}

/** Returns one message for each unexpected step status and each field that differs from `expected`. */
export function listUnmetExpectations(
  result: CaseResult,
  expected: Record<string, unknown>,
): string[] {
  const observations = collectObservations(result);
  const differences = Object.entries(expected).flatMap(([name, expectedValue]) => {
    if (!(name in observations))
      throw new Error(`Unknown field in the case's expect block: ${name}`);
    const actual = JSON.stringify(observations[name])?.slice(0, 600);
    return matchesExpectation(observations[name], expectedValue)
      ? []
      : [`${name} is ${actual}, not ${JSON.stringify(expectedValue)}`];
  });
  return [...result.stepErrors, ...differences];
}
