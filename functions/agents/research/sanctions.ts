import { ScreenNamesOutput } from "../../../contracts/agents/research-tools.ts";
import type { SupplierEvidence } from "../../../contracts/agents/research.ts";
import type { Toolbox } from "../../../lib/governance/toolbox.ts";
import { createFactFactory, type Fact } from "./facts.ts";

function buildScreeningFacts(
  { lists, stale, hits }: ScreenNamesOutput,
  parents: readonly string[],
): Fact[] {
  if (lists.length === 0)
    return [
      createFactFactory("countersign.yaml", "high")("background", "No sanctions list is set up."),
    ];
  if (hits.length === 0) {
    const createFact = createFactFactory(lists.join(", "), "high");
    if (stale.length > 0) return [createFact("unknown", `Not cleared: ${stale.join(", and ")}.`)];
    const subjectText = parents.length > 0 ? "Neither it nor a parent is" : "It is not";
    return [createFact("clear", `${subjectText} on a sanctions list.`)];
  }
  return hits.map(({ screened: screenedName, result, list, id, name, why }) => {
    const subjectText = parents.includes(screenedName)
      ? `Its parent ${screenedName}`
      : screenedName;
    const [verb, trust] =
      result === "match" ? ["is", "high" as const] : ["may be", "medium" as const];
    return createFactFactory(list, trust)(
      "sanctioned",
      `${subjectText} ${verb} ${name}, entry ${id}: ${why}.`,
    );
  });
}

/** Screens the `name` on file, and every name and parent in `registryEvidence`. */
export async function screenSupplierNames(
  name: string,
  registryEvidence: readonly SupplierEvidence[],
  tools: Toolbox,
): Promise<SupplierEvidence> {
  const parents = registryEvidence.flatMap((evidence) => evidence.parents ?? []);
  const allNames = [
    ...registryEvidence.flatMap((evidence) => evidence.names ?? []),
    name,
    ...parents,
  ];
  const names = [
    ...new Map(allNames.map((candidate) => [candidate.toLowerCase(), candidate])).values(),
  ];
  try {
    return {
      facts: buildScreeningFacts(
        ScreenNamesOutput.parse(await tools.callTool("screen_names", { names })),
        parents,
      ),
    };
  } catch {
    const statement = "Not checked: screening did not answer. Policy screens for itself.";
    return { facts: [createFactFactory("countersign", "high")("unknown", statement)] };
  }
}
