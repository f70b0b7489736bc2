import { html } from "hono/html";
import type { Html } from "../../../../lib/notifications/mail.ts";

/** CSS class by state; any other state is neutral. Colour never conveys more than the label. */
const CLASS_BY_STATE: Record<string, "good" | "open" | "bad"> = {
  ordered: "good",
  placed: "good",
  running: "good",
  approved: "good",
  preferred: "good",
  added: "good",
  chosen: "good",
  listed: "good",
  "low-risk": "good",
  "awaiting-approval": "open",
  "needs-input": "open",
  new: "open",
  unverified: "open",
  changed: "open",
  "medium-risk": "open",
  "risk-unknown": "open",
  held: "bad",
  stopped: "bad",
  rejected: "bad",
  blocked: "bad",
  removed: "bad",
  "de-listed": "bad",
  "high-risk": "bad",
};

const LABEL_OVERRIDES: Record<string, string> = {
  "needs-input": "Needs an answer",
  "de-listed": "De-listed",
};

const formatStateLabel = (state: string): string =>
  LABEL_OVERRIDES[state] ??
  state.replaceAll("-", " ").replace(/^./, (initial) => initial.toUpperCase());

/** Renders the state of a request, an order, a supplier, a line or a switch. */
export const renderBadge = (state: string, text = formatStateLabel(state)): Html =>
  html`<span class="badge ${CLASS_BY_STATE[state]}">${text}</span>`;
