// Fixtures that make the example workspace ready for production.
import { addMilliseconds, DAY_MS } from "../../lib/values/time.ts";
import { appendLine } from "../support/workspace.ts";

export const PRODUCTION_READY_CHANGES: Record<string, (text: string) => string> = {
  "people.csv": (text) =>
    text
      .replaceAll("example.com", "firm.ie")
      .replace("ie,finance,", "ie,finance owner,")
      .replace("ie,owner lead,", "ie,owner lead finance,"),
  "countersign.yaml": (text) =>
    appendLine("")(
      text.replace("@example.com", "@mail.firm.ie").replace("  - blocked-", "  - eu\n$&"),
    ),
};

/** Returns the EU list's JSON as `lists update` would have saved it `ageDays` days ago. */
export function buildSavedListJson(ageDays: number) {
  const fetchedAt = addMilliseconds(new Date().toISOString(), -ageDays * DAY_MS);
  const entries = [{ list: "eu", id: "1", names: ["Listed Trading"] }];
  const day = fetchedAt.slice(0, 10);
  return JSON.stringify({ format: 1, name: "eu", fetchedAt, day, size: 1, entries });
}
