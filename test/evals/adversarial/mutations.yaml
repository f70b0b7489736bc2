# The mutation that removes each guard: search-and-replace pairs, keyed by source file path.
signatures:
  functions/agents/order/authorization.ts:
    - ["|| isSignedByStep.includes(false)", ""]
  # The order agent's second signer check would mask the removal of the first.
  functions/agents/order/skills.ts:
    - ["await requireSigners(", "void ("]
seal:
  functions/agents/order/authorization.ts:
    - ["seal.drafts[formatOrderSubject(draft)] === draftDigest &&", ""]
    - ["approval.seal === approvalDigest &&", ""]
  functions/agents/order/signers.ts:
    - ["input.seal === approvalDigest &&", ""]
offered-tools:
  lib/governance/toolbox.ts:
    - ["if (!wasOffered) throw", "if (false) throw"]
required-signers:
  functions/agents/order/skills.ts:
    - ["await requireSigners(", "void ("]
screened-again:
  functions/agents/order/skills.ts:
    - ["if (blockingFinding) throw", "if (false) throw"]
withdrawal:
  functions/agents/order/authorization.ts:
    - ["if (!isAuthorized) throw", "if (false) throw"]
own-request:
  lib/purchasing/approval/approval-chain.ts:
    - ["id !== chain.requester &&", ""]
    - ["person.deputy === requester ? undefined :", ""]
    - ["&& id !== requester", ""]
  functions/agents/order/authorization.ts:
    - ["&& approval.by !== requester", ""]
whose-turn:
  lib/purchasing/request/decisions.ts:
    - ["requireRevision(job, revision);", ""]
    - ["!listAllowedDecisions(person, job, context).includes(decision)", "false"]
second-person:
  lib/purchasing/approval/approval-chain.ts:
    - ["!isSoleSignerOfOwnEdit(person)", "true"]
  lib/purchasing/request/reassignment.ts:
    - ["if (assigneeId === lead.id)", "if (false)"]
written-waiver:
  lib/purchasing/request/decisions.ts:
    - ["if (waivedFinding && !comment)", "if (false)"]
visibility:
  lib/purchasing/request/permissions.ts:
    - ["canViewAllJobs(person) ||", "true ||"]
rights:
  lib/governance/serve.ts:
    - ["!onBehalfOf.rights.includes(skill.right)", "false"]
  lib/governance/toolbox.ts:
    - ["onBehalfOf.rights.includes(spec.right)", "true"]
tool-scope:
  lib/governance/containment.ts:
    - ["skill.tools.includes(tool) && !isRevoked", "true"]
repeat-calls:
  lib/governance/toolbox.ts:
    - ["if (previousCallCount >= MAX_IDENTICAL_CALLS)", "if (false)"]
    - ["if (cachedResult !== undefined)", "if (false)"]
slices:
  # Ten times the slice, so that the infinite chain of pages still terminates.
  lib/governance/meter.ts:
    - [
        "subtractUsage(slice, report.usage)",
        "subtractUsage(addUsage(slice, { tokens: 1e5, toolCalls: 15, microdollars: 1e6 }), report.usage)",
      ]
  lib/governance/receive.ts:
    - ["if (exceededResource)", "if (false)"]
loops:
  lib/governance/dispatch.ts:
    - ["attempt.state && findGuardViolation(", "false && findGuardViolation("]
breakers:
  lib/governance/breakers.ts:
    - ["updatedFailures.length < FAILURE_THRESHOLD", "true"]
switches:
  lib/governance/serve.ts:
    - ["if (switchHold) throw", "if (false) throw"]
fail-closed:
  functions/agents/orchestrator/results.ts:
    - ['standing: "unverified"', 'standing: "approved"']
envelopes:
  lib/governance/serve.ts:
    - ["Envelope.safeParse(rawEnvelope).data", "rawEnvelope"]
    - ["Date.parse(deadline) < Date.now()", "false"]
replies:
  lib/governance/receive.ts:
    - ['if (!("result" in answer)) return parsed.data', "return parsed.data"]
  functions/agents/orchestrator/results.ts:
    - ["task.key === `${task.skill}:${subject}`", "true"]
model-answers:
  lib/models/conversation.ts:
    - ["if (problem) {", "if (false) {"]
  lib/models/model.ts:
    - ["query.answer.parse(submission)", "submission"]
lines-from-text:
  functions/agents/intake/extraction.ts:
    - ["findUngroundedValue(extractedLine, sourceText)", "undefined"]
    - ["&& isSupportedByPassage(line, extractedLine.passage, locale)", ""]
rules-first:
  functions/agents/intake/model-parsing.ts:
    - ["await reconcileLines(extraction, parsedByRules)", "extraction"]
candidates:
  functions/agents/intake/item-choice.ts:
    - ["!Object.hasOwn(candidates, sku)", "false"]
passages:
  functions/agents/research/website.ts:
    - ["normalizeName(page.text).includes(normalizeName(text))", "true"]
worst-fact:
  functions/agents/research/risk.ts:
    - ["facts[0] && RISK_BY_SIGNAL[facts[0].signal]", "RISK_BY_SIGNAL[facts.at(-1).signal]"]
facts-by-row:
  functions/agents/research/investigation.ts:
    - [
        "`${supplier.id} ${computeDigest([supplier, source.setting])}`",
        "computeDigest(source.setting)",
      ]
pinned-bundle:
  functions/agents/policy/skills.ts:
    - ["stores.loadSnapshot(envelope.constraints.bundle)", "stores.loadCurrentWorkspace()"]
advice:
  lib/purchasing/request/format.ts:
    - ["A model argued both sides, and nobody has checked its words.", ""]
same-site:
  functions/agents/research/website.ts:
    - ["getSiteHost(URL.parse(url)) === getSiteHost(homeUrl)", "true"]
public-addresses:
  functions/tools/web/download.ts:
    - ["&& addresses.every(isPublicAddress)", ""]
    - ["if (isIP(", "if (false && isIP("]
    - ['url.protocol !== "https:" ||', ""]
signed-card:
  functions/agents/quote/connect.ts:
    - ['throw new SupplierAgentError("Its agent''s card is not signed with the pinned key.");', ""]
token-endpoint:
  functions/agents/quote/connect.ts:
    - ["!isSameOrigin(address, tokenUrl)", "false"]
quote-shape:
  functions/agents/quote/quote-task.ts:
    - ["unquotedLineKeys.delete(buildQuoteLineKey(line))", "true"]
  functions/agents/quote/supplier-fetch.ts:
    - ["MAX_RESPONSE_BYTES = 1_000_000", "MAX_RESPONSE_BYTES = Infinity"]
price-band:
  lib/purchasing/supplier/quotes.ts:
    - ["!isPlausiblePrice(quotedPrice, cataloguePrice)", "false"]
track-record:
  functions/agents/orchestrator/quotes.ts:
    - ["isDelisted(record, getRestoreTime(supplier, switches))", "false"]
totals:
  lib/purchasing/approval/policy.ts:
    - ["includeFindingIf(!hasCorrectTotals,", "includeFindingIf(false,"]
screening:
  lib/purchasing/approval/policy.ts:
    - ["...screenSupplier(draft, currentWorkspace),", ""]
    - ["...checkParentCompanies(draft, parents, currentWorkspace),", ""]
    - ['includeFindingIf(status === "new",', 'includeFindingIf(supplierStatus === "new",']
patterns:
  lib/purchasing/approval/policy.ts:
    - ["...checkUnusualPrices(task, snapshot),", ""]
    - ["...checkPurchasePatterns(task, settings),", ""]
escaping:
  functions/http/console/components/draft.ts:
    - ["import { html }", "import { html, raw }"]
    - ["${parts.description}", "${raw(parts.description)}"]
  lib/notifications/templates.ts:
    - ["import { html }", "import { html, raw }"]
    - ["${toSingleLine(supplierName)}", "${raw(supplierName)}"]
  lib/notifications/slack/blocks.ts:
    - ["escapeMarkup(toSingleLine(subject))", "subject"]
  lib/documents/ubl.ts:
    - ["new XmlBuilder({", "new XmlBuilder({ processEntities: false,"]
  lib/parsing/files/write-table.ts:
    - ["escapeCell(text)", "text"]
one-line:
  lib/purchasing/request/format.ts:
    - ["lines.map(toSingleLine)", "lines"]
