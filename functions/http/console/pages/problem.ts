import { html } from "hono/html";
import type { Caller } from "../../../../lib/application/caller.ts";
import type { Html } from "../../../../lib/notifications/mail.ts";
import type { Problem } from "../../../../lib/runtime/problem.ts";
import { renderLayout } from "./layout.ts";

/** Renders an error page, which links back to the request if `path` is one of its subpages. */
export function renderProblemPage(
  { title, detail }: Problem,
  caller: Caller | undefined,
  path: string,
): Html {
  const requestPath = /^\/requests\/\w+/.exec(path)?.[0];
  return renderLayout(
    { title, path: requestPath ?? "/", section: path, caller },
    html`<h1>${title}</h1>
      <p role="alert">${detail}</p>
      ${requestPath && requestPath !== path && html`<p><a href="${requestPath}">Back to the request</a></p>`}`,
  );
}
