import { html } from "hono/html";

export type Html = ReturnType<typeof html>;

/** Renders a page that only the local runtime serves, with the console's style sheet. */
export const renderLocalPage = (title: string, body: Html): Html =>
  html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · countersign</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/style.css" />
      </head>
      <body>
        <header class="top">
          <a class="brand" href="/">countersign</a>
          <a href="/local/inbox">Mail on this machine</a>
        </header>
        <main class="narrow">
          <h1>${title}</h1>
          ${body}
        </main>
      </body>
    </html>`;
