import { html } from "hono/html";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import { getPersonName } from "../../../../lib/purchasing/approval/approval-chain.ts";
import { renderOptions } from "../components/fields.ts";
import { formatDate } from "../dates.ts";
import type { FormState } from "../form.ts";
import { renderLayout } from "./layout.ts";

/** Describes the caller's absence, if it is current or upcoming. */
function describeAbsence({ person, workspace, today }: Caller): string | undefined {
  const { awayFrom, awayUntil, deputy } = person;
  if (!(awayFrom ?? awayUntil) || (awayUntil ?? today) < today) return undefined;
  const period = [
    awayFrom && `from ${formatDate(awayFrom)}`,
    awayUntil && `through ${formatDate(awayUntil)}`,
  ];
  return `You are away ${period.filter(Boolean).join(" ")}. ${deputy ? getPersonName(deputy, workspace) : "Nobody"} signs for you.`;
}

export function renderAwayPage({ form, errorMessage }: FormState, caller: Caller): Html {
  const { person, workspace, today } = caller;
  const absence = describeAbsence(caller);
  const [defaultFrom, defaultUntil] = absence ? [person.awayFrom, person.awayUntil] : [today];
  const { deputy = person.deputy, from = defaultFrom, until = defaultUntil } = form;
  const deputyOptions = workspace.people
    .filter(({ id }) => id !== person.id)
    .map(({ id, name }) => [id, `${name} (${id})`] as const)
    .toSorted(([, a], [, b]) => a.localeCompare(b));
  return renderLayout(
    { title: "Away", path: "/away", caller, errorMessage },
    html`<div class="narrow">
      <h1>Away</h1>
      <p class="lead">
        While you are away, your deputy may sign requests for you. You can still sign them too.
      </p>
      ${
        absence &&
        html`<form class="card" method="post" action="/away">
          <p>${absence}</p>
          <button class="quiet">I am back</button>
        </form>`
      }
      <form class="card fields" method="post" action="/away">
        <label
          >Deputy
          <select name="deputy" required>
            ${renderOptions([["", "Choose someone"], ...deputyOptions], deputy)}
          </select></label
        >
        <div class="halves">
          <label>First day <input type="date" name="from" value="${from}" /></label>
          <label
            >Last day, if you know it <input type="date" name="until" value="${until}"
          /></label>
        </div>
        <button>Mark me away</button>
      </form>
    </div>`,
  );
}
