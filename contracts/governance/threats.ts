// OWASP's ten risks for agentic applications, and the guards that mitigate each.

/** The guarantee of each guard, by id. The adversarial test cases refer to these ids. */
export const GUARDS = {
  signatures: "The order agent finds every step signed in the inbox, which no agent can write",
  seal: "A signature counts for one job, revision and exact draft, by their digest",
  "required-signers": "The order agent works out again whose signatures the draft needs",
  "screened-again": "The order agent screens the supplier itself, and holds if it can't",
  withdrawal: "An order is withdrawn only if a person cancelled it, or signed it away",
  "own-request": "Nobody signs their own request, as a deputy either",
  "whose-turn": "Only the people of the current step decide, on the current revision",
  "second-person": "An editor is never the only signer, and a lead hands no step to themselves",
  "written-waiver": "Approving over a rule needs a written reason",
  visibility: "People see their own requests and those that they sign, unless their role sees all",
  rights: "An agent has only the rights of the person that it acts for",
  "one-writer": "IAM lets one role write each store",
  "tool-scope": "A task reaches only the tools that the agent registry gives its skill",
  "offered-tools": "A model reaches only the tools that it was offered",
  "repeat-calls": "A model's identical call is served from a cache, and then refused",
  slices: "A task spends no more than its slice of the job's budget",
  loops: "Handoffs follow the agent registry's edges, and stop at a revisit or a limit",
  breakers: "An agent or server that keeps failing is not called for a while",
  switches: "An owner's switch stops an agent, whoever asks it",
  "fail-closed":
    "With no verdict nobody is asked to sign, and with no report a supplier is unverified",
  envelopes: "A worker refuses a task that fails its schema or is past its deadline",
  replies: "The orchestrator drops a reply that fails its schema or is about something else",
  "model-answers": "A model's answer that fails its schema is no answer",
  "lines-from-text": "A model's lines must be in the request's text, number for number",
  "rules-first": "A model that drops or recounts what the rules read is put to the requester",
  candidates: "A model chooses only among the catalogue items that the matcher found",
  passages: "A model adds to a supplier's report only what a page says, letter for letter",
  "worst-fact": "A supplier's risk is that of its worst fact, so no source can lower it",
  "facts-by-row": "Kept facts serve only the supplier's row that they were found for",
  "pinned-bundle": "A job keeps the prices and rules that it started with",
  advice: "A model's argument is shown as unchecked, and decides nothing",
  "same-site": "A model reads only the supplier's own website",
  "public-addresses": "The web tool reads only named https hosts at public addresses",
  "signed-card": "A supplier's card must be signed with the pinned key, at the pinned version",
  "token-endpoint": "A supplier's secret goes only to the address that it is for",
  "quote-shape":
    "Of a supplier's reply, only one capped data part that answers the enquiry is read",
  "price-band": "A quote outside 50% to 200% of the catalogue price is rejected",
  "track-record": "A supplier's agent that keeps giving bad quotes is no longer asked",
  totals: "Policy recomputes every total from the lines",
  screening:
    "Policy screens each supplier and its owners, and decides itself who is new or blocked",
  patterns: "Policy flags split purchases, and a requester's own prices that are implausible",
  escaping: "People's text stays text in pages, mail, Slack, UBL and spreadsheets",
  "one-line": "People's text can't start a line of its own, or steer a terminal",
} as const;
type GuardId = keyof typeof GUARDS;

export interface Threat {
  id: string;
  risk: string;
  /** How the risk would appear in countersign. */
  example: string;
  guards: readonly GuardId[];
}

export const THREATS: readonly Threat[] = [
  {
    id: "ASI01",
    risk: "Goal hijack",
    example: "A request, file, page or record tells a model to buy something else",
    guards: [
      "lines-from-text",
      "rules-first",
      "candidates",
      "passages",
      "model-answers",
      "worst-fact",
      "quote-shape",
    ],
  },
  {
    id: "ASI02",
    risk: "Tool misuse",
    example: "A page has a model place an order, or fetch an internal address",
    guards: [
      "tool-scope",
      "offered-tools",
      "same-site",
      "public-addresses",
      "repeat-calls",
      "model-answers",
    ],
  },
  {
    id: "ASI03",
    risk: "Identity and privilege abuse",
    example: "A person or an agent signs, orders or reads beyond their rights",
    guards: ["own-request", "whose-turn", "second-person", "rights", "visibility"],
  },
  {
    id: "ASI04",
    risk: "Supply chain",
    example: "A supplier's agent is impersonated or lies, or its owner is sanctioned",
    guards: ["signed-card", "token-endpoint", "price-band", "quote-shape", "screening"],
  },
  {
    id: "ASI05",
    risk: "Code execution",
    example: "Text runs as a script, a formula or a command",
    guards: ["escaping", "one-line", "tool-scope", "public-addresses"],
  },
  {
    id: "ASI06",
    risk: "Memory poisoning",
    example: "Something false is kept, and trusted by a later job",
    guards: [
      "worst-fact",
      "facts-by-row",
      "screening",
      "one-writer",
      "pinned-bundle",
      "track-record",
    ],
  },
  {
    id: "ASI07",
    risk: "Insecure inter-agent communication",
    example: "A task or a reply is altered, replayed or misdirected",
    guards: ["replies", "envelopes", "seal", "totals"],
  },
  {
    id: "ASI08",
    risk: "Cascading failures",
    example: "One agent's failure or loop spreads, or lets a draft through unchecked",
    guards: ["fail-closed", "loops", "slices", "breakers", "screened-again", "quote-shape"],
  },
  {
    id: "ASI09",
    risk: "Exploiting people's trust",
    example: "An approver is led to sign what they would not",
    guards: [
      "one-line",
      "advice",
      "whose-turn",
      "patterns",
      "screening",
      "written-waiver",
      "signatures",
    ],
  },
  {
    id: "ASI10",
    risk: "Rogue agents",
    example: "An agent's own code, the orchestrator's included, acts against its task",
    guards: [
      "signatures",
      "required-signers",
      "screened-again",
      "tool-scope",
      "withdrawal",
      "slices",
      "switches",
    ],
  },
];
