import { html } from "hono/html";
import type { Html } from "../../../../lib/notifications/mail.ts";

/**
 * Renders a stacked bar of `segments` (CSS class to amount) as shares of `total`. Without a `label`
 * it is hidden from screen readers, so the caller must show the figures next to it.
 */
export function renderBar(segments: Record<string, string>, total: string, label?: string): Html {
  // Floating-point precision is sufficient for drawing.
  const widths = Object.values(segments).map(
    (amount) => (100 * Number(amount)) / (Number(total) || 1),
  );
  const rectangles = Object.keys(segments).map((className, index) => {
    const x = widths.slice(0, index).reduce((offset, width) => offset + width, 0);
    return html`<rect
      class="${className}"
      x="${x.toFixed(2)}%"
      width="${widths[index]?.toFixed(2)}%"
      height="100%"
    />`;
  });
  const ariaAttributes = label ? html`role="img" aria-label="${label}"` : html`aria-hidden="true"`;
  return html`<svg class="bar" ${ariaAttributes}>${rectangles}</svg>`;
}
