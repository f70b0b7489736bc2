import { expect, test } from "@jest/globals";
import { readPage } from "../../../functions/tools/web/page.ts";
import {
  createRedirect,
  createScriptedNetwork,
  PUBLIC_ADDRESS,
  type ScriptedResponse,
} from "../../support/servers/scripted-network.ts";

const HOME_URL = "https://elm.example/";

async function readScriptedPage(
  pages: Record<string, ScriptedResponse>,
  hosts = {},
  url = HOME_URL,
  signal = new AbortController().signal,
) {
  const network = createScriptedNetwork(pages, hosts);
  return {
    ...((await readPage(url, network, signal)) as any),
    connected: network.connectedAddresses,
  };
}

test("returns a page's visible text and its links to company information", async () => {
  const body = `<html><head><style>p {}</style></head><body><nav><a href="/shop">Shop</a></nav>
    <h1>Café Elm</h1><script>track()</script><p hidden>Unseen</p><table><td>VAT<td>IE1</table>
    <a href="about?x=1">Who</a> <a href="/cart">Cart</a> <a href="https://other.example/about">Ad</a>`;
  const headers = { "content-type": "text/html; charset=ISO-8859-1" };
  const pages = {
    [HOME_URL]: createRedirect("/en/"),
    [`${HOME_URL}en/`]: { headers, body: Buffer.from(body, "latin1") },
  };
  expect(await readScriptedPage(pages)).toEqual({
    url: `${HOME_URL}en/`,
    text: "Café Elm VAT IE1 Who Cart Ad",
    links: [`${HOME_URL}en/about`],
    connected: [PUBLIC_ADDRESS, PUBLIC_ADDRESS],
  });
});

test("a long page is truncated to its start and end", async () => {
  const { text } = await readScriptedPage({
    [HOME_URL]: { body: `Elm ${"<p>desks</p>".repeat(5000)} No. 123` },
  });
  expect(text).toMatch(/^Elm .* \[…\] .* No\. 123$/);
  expect(text.length).toBeLessThan(2010);
});

const NON_PUBLIC_ADDRESSES = `127.0.0.1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.1 169.254.169.254 100.64.0.1
  198.18.0.1 224.0.0.1 ::1 :: fe80::1 fd00:ec2::254 ::ffff:10.0.0.1 ::a00:1 64:ff9b::a00:1 2002:a00:1::`;

test.each(NON_PUBLIC_ADDRESSES.split(/\s+/))(
  "a host that also resolves to %s is refused",
  async (address) => {
    expect(
      await readScriptedPage(
        { [HOME_URL]: {} },
        { "elm.example": () => [PUBLIC_ADDRESS, address] },
      ),
    ).toEqual({
      unread: "elm.example is not a public address.",
      connected: [],
    });
  },
);

test.each([
  "http://elm.example/",
  "https://elm.example:8443/",
  "https://me:secret@elm.example/",
  "file:///notes.txt",
  "https://10.0.0.1/",
  "https://0x7f.1/",
  "https://2130706433/",
  "https://[::1]/",
  "https://inside.example/",
])("%s is refused, directly or as a redirect target", async (url) => {
  const hosts = { "inside.example": () => ["10.0.0.1"] };
  const unread = expect.stringMatching(/^Only |not a public/);
  expect(await readScriptedPage({}, hosts, url)).toEqual({ unread, connected: [] });
  expect(await readScriptedPage({ [HOME_URL]: createRedirect(url) }, hosts)).toEqual({
    unread,
    connected: [PUBLIC_ADDRESS],
  });
});

test("a host that later resolves to a private address is refused on the next connection", async () => {
  const dnsResults = [["2606:2800:220:1::1"], ["10.0.0.1"]];
  const hosts = { "elm.example": () => dnsResults.shift() };
  expect(await readScriptedPage({ [HOME_URL]: createRedirect("/next") }, hosts)).toEqual({
    unread: "elm.example is not a public address.",
    connected: ["2606:2800:220:1::1"],
  });
});

function* generateEndlessBody() {
  for (;;) yield Buffer.alloc(100_000, "a");
}

test.each<[ScriptedResponse, string]>([
  [createRedirect(HOME_URL), "It redirects more than 4 times."],
  [{ body: generateEndlessBody() }, "It is over 2000000 bytes."],
  [
    { body: "<b>".repeat(60_000) },
    "It has over 50000 HTML tags, and can be read only as plain text.",
  ],
  [{ headers: { "content-type": "application/pdf" } }, "It is not text or HTML."],
  [{ status: 503 }, "It answered HTTP 503."],
])(
  "a page that exceeds a limit or is unsupported is reported as unread: %#",
  async (page, unread) => {
    expect(await readScriptedPage({ [HOME_URL]: page })).toMatchObject({ unread });
  },
);

test("a page that is still downloading at the timeout is reported as unread", async () => {
  const controller = new AbortController();
  async function* generateBody() {
    yield Buffer.from("Elm");
    controller.abort();
    yield Buffer.from("Joinery");
  }
  expect(
    await readScriptedPage(
      { [HOME_URL]: { body: generateBody() } },
      {},
      HOME_URL,
      controller.signal,
    ),
  ).toMatchObject({
    unread: "It took too long.",
  });
});
