// A model reads the supplier's website. It can add only verbatim passages of the site to a report.
import * as z from "zod";
import { ReadPageInput, WebPage } from "../../../contracts/agents/research-tools.ts";
import type { SupplierEvidence } from "../../../contracts/agents/research.ts";
import type { Supplier } from "../../../contracts/workspace/tables.ts";
import type { Workspace } from "../../../contracts/workspace/workspace.ts";
import type { Toolbox } from "../../../lib/governance/toolbox.ts";
import type { ModelFactory, ModelTaskContext } from "../../../lib/models/types.ts";
import { normalizeName } from "../../../lib/values/names.ts";
import { createFactFactory, type EvidenceSource } from "./facts.ts";
import { PROMPT, READ_WEBSITE_INSTRUCTION } from "./prompt.ts";

/** Each page is billed again as input to every later model call. */
const MAX_PAGES = 2;

const Passages = z.object({
  passages: z
    .array(
      z.object({
        text: z.string().trim().min(1).max(300),
        shows: z.enum(["background", "closed", "contradicted"]),
      }),
    )
    .max(5),
});

/** `website` often has no scheme or an outdated one, so HTTPS is always used. */
const parseHomeUrl = (website: string): URL | null =>
  URL.parse(`https://${website.replace(/^https?:\/\//i, "")}`);

const getSiteHost = (url: URL | null): string | undefined => url?.hostname.replace(/^www\./, "");

/** Wraps `tools` so that each page returned to the model is appended to `pages`. */
const withPageCapture = (tools: Toolbox, pages: WebPage[]): Toolbox => ({
  ...tools,
  async callToolForModel(...args) {
    const result = await tools.callToolForModel(...args);
    const page = WebPage.safeParse(result).data;
    if (page) pages.push(page);
    return result;
  },
});

const findPageContaining = (text: string, pages: readonly WebPage[]): WebPage | undefined =>
  pages.find((page) => normalizeName(page.text).includes(normalizeName(text)));

function buildWebsiteEvidence(
  homeUrl: URL,
  pages: readonly WebPage[],
  answer: z.infer<typeof Passages> | undefined,
): SupplierEvidence {
  if (!answer || pages.length === 0)
    return {
      facts: [
        createFactFactory(homeUrl.href, "low")("unknown", "Not checked: its website was not read."),
      ],
    };
  const facts = answer.passages.flatMap(({ text, shows }) => {
    const page = findPageContaining(text, pages);
    return page ? createFactFactory(page.url, "low")(shows, `Its website says: “${text}”`) : [];
  });
  return { facts };
}

/**
 * Returns the website source for a new supplier,
 * if it has a `website` and the research agent has a model.
 */
export function createWebsiteSource(
  { name, country, status, website }: Supplier,
  workspace: Workspace,
  task: ModelTaskContext,
  models: ModelFactory | undefined,
): EvidenceSource | undefined {
  const homeUrl = status === "new" && website ? parseHomeUrl(website) : null;
  const pages: WebPage[] = [];
  const model =
    homeUrl && models?.({ ...task, tools: withPageCapture(task.tools, pages) }, workspace, PROMPT);
  if (!homeUrl || !model) return undefined;

  // The host check prevents a page from directing the model,
  // or data that it has seen, to another site.
  const inputSchema = ReadPageInput.refine(
    ({ url }) => getSiteHost(URL.parse(url)) === getSiteHost(homeUrl),
    `Read only pages of ${homeUrl.origin}`,
  ).refine(() => pages.length < MAX_PAGES, "That is enough pages. Hand in your answer");
  const query = {
    task: READ_WEBSITE_INSTRUCTION,
    data: { supplier: JSON.stringify({ name, country, website: homeUrl.href }) },
    answer: Passages,
    isFounded: ({ passages }: z.infer<typeof Passages>) =>
      passages.every(({ text }) => findPageContaining(text, pages)),
    tools: {
      read_page: { description: "Reads a page of the supplier's website.", input: inputSchema },
    },
  };
  return {
    setting: [PROMPT.version, workspace.settings.models?.research],
    fetchEvidence: async () => buildWebsiteEvidence(homeUrl, pages, await model.ask(query)),
  };
}
