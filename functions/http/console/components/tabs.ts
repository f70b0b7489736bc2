import { html } from "hono/html";
import type { Html } from "../../../../lib/notifications/mail.ts";

export type Link = [path: string, label: string];

/** Renders links to sibling pages, and marks the one at `currentPath`. */
export const renderTabs = (label: string, links: Link[], currentPath: string): Html =>
  html`<nav class="tabs" aria-label="${label}">
    ${links.map(
      ([path, text]) =>
        html`<a href="${path}" aria-current="${path === currentPath ? "page" : "false"}"
          >${text}</a
        >`,
    )}
  </nav>`;
