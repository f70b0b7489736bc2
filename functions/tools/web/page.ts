// Reduces a web page to an excerpt for a model, so that two pages cost a few thousand tokens.
import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import type { ReadPageOutput, WebPage } from "../../../contracts/agents/research-tools.ts";
import { convertHtmlToText } from "../../../lib/parsing/files/html.ts";
import { type Download, downloadPage, type Network } from "./download.ts";

/** A company's legal name and number are usually in the footer, so the end is kept too. */
const EXCERPT_CHARS = { head: 1400, tail: 600 };
const LINK_LIMITS = { maxCount: 4, maxLength: 120 };
const COMPANY_INFO_PATH = /about|contact|kontakt|imprint|impressum|legal|company/i;

function parseHtml(html: string): { text: string; hrefs: string[] } {
  const hrefs: string[] = [];
  const text = convertHtmlToText("It", html, {
    formatters: {
      recordLink(link, walk, builder) {
        hrefs.push((link.attribs as { href?: string }).href ?? "");
        walk(link.children, builder);
      },
    },
    selectors: [
      { selector: "a", format: "recordLink" },
      ...["img", "nav", "svg", "[hidden]"].map((selector) => ({ selector, format: "skip" })),
      // The default formats for these elements change case, pad lines or merge cells.
      ...["h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "blockquote", "td", "th"].map(
        (selector) => ({ selector, format: "block" }),
      ),
    ],
  });
  return { text, hrefs };
}

function selectCompanyLinks(hrefs: readonly string[], pageUrl: URL): string[] {
  const links = hrefs
    .flatMap((href) => URL.parse(href, pageUrl.href) ?? [])
    .filter(({ origin, pathname }) => origin === pageUrl.origin && pathname !== pageUrl.pathname)
    .filter(({ pathname }) => COMPANY_INFO_PATH.test(pathname))
    .map(({ origin, pathname }) => origin + pathname)
    .filter((link) => link.length <= LINK_LIMITS.maxLength);
  return [...new Set(links)].slice(0, LINK_LIMITS.maxCount);
}

function toPage({ url, type, bytes }: Download): WebPage {
  const charset = normalizeEncoding(type.params.get("charset") ?? "") ?? "utf-8";
  // Node's TextDecoder departs from the WHATWG tables for EUC-KR and Big5.
  const source = legacyHookDecode(bytes, charset);
  const content = type.essence === "text/plain" ? { text: source, hrefs: [] } : parseHtml(source);
  const fullText = content.text.replaceAll(/\s+/g, " ").trim();
  const isLong = fullText.length > EXCERPT_CHARS.head + EXCERPT_CHARS.tail;
  const text = isLong
    ? `${fullText.slice(0, EXCERPT_CHARS.head)} […] ${fullText.slice(-EXCERPT_CHARS.tail)}`
    : fullText;
  const pageUrl = (url.origin + url.pathname).slice(0, 400);
  return { url: pageUrl, text: text.toWellFormed(), links: selectCompanyLinks(content.hrefs, url) };
}

/** Returns the page's excerpt, or the reason why it cannot be read. */
export const readPage = (
  url: string,
  network: Network,
  signal: AbortSignal,
): Promise<ReadPageOutput> =>
  downloadPage(url, network, signal)
    .then(toPage)
    .catch(({ message }: Error) => ({
      unread: signal.aborted ? "It took too long." : message.slice(0, 200),
    }));
