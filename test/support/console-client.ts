// A client for the console over plain HTTP, equivalent to a browser without JavaScript.
import type { Client } from "./client.ts";

export function createConsoleClient(stack: Client) {
  async function fetchPage(person: string, path: string, init: RequestInit = {}) {
    const headers = new Headers(init.headers);
    headers.set("Cookie", `session=${await stack.getToken(person)}`);
    const response = await fetch(stack.url + path, { ...init, headers, redirect: "manual" });
    const body = Buffer.from(await response.arrayBuffer()).toString();
    const text = body.replaceAll(/<[^>]*>/g, " ").replaceAll(/\s+/g, " ");
    const { status } = response;
    return {
      status,
      headers: response.headers,
      body,
      text,
      location: response.headers.get("Location")!,
    };
  }

  function postForm(person: string, path: string, fields: object, Origin = stack.url) {
    const body = new FormData();
    for (const [name, value] of Object.entries(fields)) body.set(name, value);
    return fetchPage(person, path, { method: "POST", body, headers: { Origin } });
  }

  return { fetchPage, postForm };
}
