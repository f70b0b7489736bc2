// Derives from the workspace log when each cost centre entered its rollout stage.
import { type CostCentreStages, getRolloutStage } from "../../../contracts/governance/rollout.ts";
import { getWorkspaceIndex } from "../../purchasing/workspace/workspace-index.ts";
import { iterateLogEntriesAfter } from "../../stores/workspace-log.ts";
import { readSnapshot } from "../../stores/workspace.ts";
import { toLocalDate } from "../../values/calendar.ts";

/** Advances `checkpoint`, the stages as of an earlier log entry, to the log's last entry. */
export async function replayStageChanges(checkpoint: CostCentreStages): Promise<CostCentreStages> {
  let { seq, centres } = checkpoint;
  for await (const entry of iterateLogEntriesAfter(seq)) {
    seq = entry.seq;
    if (entry.kind !== "published") continue;
    const workspace = await readSnapshot(entry.bundle);
    const { rollout, company } = workspace.settings;
    const previousByCentre = new Map(centres.map((centre) => [centre.costCentre, centre]));
    centres = getWorkspaceIndex(workspace).costCentres.map((costCentre) => {
      const stage = getRolloutStage([costCentre], rollout);
      const previous = previousByCentre.get(costCentre);
      return previous?.stage === stage
        ? previous
        : { costCentre, stage, since: toLocalDate(entry.at, company.timeZone) };
    });
  }
  return { seq, centres };
}
