// Fake loopback servers for everything outside the product: models, registries and supplier agents.
import { useRegistries } from "../../support/servers/registries-server.ts";
import {
  generatePrivateKey,
  useSupplier,
  withSupplierAgents,
} from "../../support/servers/supplier-agent.ts";
import {
  appendLine,
  loadExampleWorkspace,
  type WorkspaceChanges,
} from "../../support/workspace.ts";
import { applyEdits, type AttackCase } from "./attack-case.ts";
import { useObedientModel } from "./obedient-model.ts";

/** A new supplier with a website, which the research agent has a model read. */
const NEW_SUPPLIER_ROW = "elm,Elm Joinery Ltd,IE,EUR,orders@elm.example,new,,,elm.example,";

export function useExternalServers() {
  const models = [useObedientModel("openai-compatible"), useObedientModel("bedrock")];
  const registries = useRegistries();
  const cedar = useSupplier("cedar", "OSC-200,1,3900.00,USD");
  /** An agent that is not a registered supplier. `$STRANGER` in a card expands to its URL. */
  const unknownAgent = useSupplier("stranger", "");
  let firms: any[] = [];

  /** Configures the servers for one run, and clears their state from the previous run. */
  async function prepareServers({ supplier, firms: caseFirms }: AttackCase) {
    for (const model of models) model.resetModel();
    registries.requests.length = 0;
    for (const firm of firms) Object.assign(firm, { name: "", lei: undefined, vat: undefined });
    firms = caseFirms.map((firm) => ({ ...firm }));
    registries.registerCompanies(...firms);

    const { card = {}, signedBy, afterSigning, task, padding = 0 } = supplier;
    const cardEdits = JSON.parse(JSON.stringify(card).replaceAll("$STRANGER", unknownAgent.url));
    const key = signedBy === "a stranger" ? generatePrivateKey() : undefined;
    await cedar.signCard(
      (originalCard) => Object.assign(originalCard, applyEdits(originalCard, cardEdits)),
      key,
    );
    cedar.card = applyEdits(cedar.card, afterSigning);
    cedar.interceptTask = (originalTask) => {
      Object.assign(originalTask, applyEdits(originalTask, task), {
        metadata: { padding: "x".repeat(padding) },
      });
    };
    cedar.requests = [];
    unknownAgent.requests = [];
  }

  /** Builds the example workspace pointed at these servers, and applies `changes` in order. */
  function buildWorkspace(changes: AttackCase["workspace"][]) {
    const [chat, converse] = models.map((model) => ({ model: model.buildSpec() }));
    const roles = JSON.stringify({ intake: chat, research: converse, contrarian: chat });
    const { gleif, vies } = registries.getSettings();
    const baseChanges = {
      "suppliers.csv": NEW_SUPPLIER_ROW,
      "countersign.yaml": `\nmodels: ${roles}\nresearch: ${JSON.stringify({ gleif, vies })}`,
    };
    const files: WorkspaceChanges = withSupplierAgents([cedar]);
    for (const [name, change] of [baseChanges, ...changes].flatMap(Object.entries)) {
      const applyEarlierChanges = (files[name] ?? String) as (text: string) => string;
      files[name] = (text) => {
        if (typeof change === "string") return appendLine(change)(applyEarlierChanges(text));
        if (!applyEarlierChanges(text).includes(change[0]))
          throw new Error(`${name} does not contain ${change[0]}`);
        return applyEarlierChanges(text).replace(...change);
      };
    }
    return loadExampleWorkspace(files);
  }
  return {
    models,
    registries,
    cedar,
    unknownAgent,
    prepareServers,
    buildWorkspace,
  };
}

export type ExternalServers = ReturnType<typeof useExternalServers>;
