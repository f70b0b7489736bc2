// The owners' switches, and markers for cancelled jobs. Only the API writes this store.
import type { LedgerType, Switch, Switches } from "../../contracts/governance/state.ts";
import { SwitchesV1, SwitchV1 } from "../../contracts/storage/format-1/governance.ts";
import { defineStoredType } from "../../contracts/storage/stored-type.ts";
import { openLedgers } from "./ledgers.ts";
import { getRow, IS_NEW, putRow } from "./table.ts";

const SWITCHES_LEDGER = "switches";

const storedSwitch = defineStoredType("switch log entry", SwitchV1).bindTo<Switch>();
const storedSwitches: LedgerType<Switches> = {
  ...defineStoredType("switches ledger", SwitchesV1).bindTo<Switches>(),
  createEmpty: () => ({}),
};

export const readSwitches = (): Promise<Switches> =>
  openLedgers("switches").read(SWITCHES_LEDGER, storedSwitches);

/** Appends `switchState` to the permanent audit log, and then applies it to `target`. */
export async function setSwitch(target: string, switchState: Switch): Promise<void> {
  const row = { name: `log/${switchState.at}/${target}`, ...storedSwitch.toRow(switchState) };
  await putRow("switches", row, IS_NEW);
  await openLedgers("switches").update(SWITCHES_LEDGER, storedSwitches, (switches) => ({
    ...switches,
    [target]: switchState,
  }));
}

/** Records the cancellation for running workers, which may not read the job's inbox. */
export async function markCancelled(jobId: string): Promise<void> {
  await putRow("switches", { name: `cancelled/${jobId}` }, IS_NEW);
}

export const isCancelled = async (jobId: string): Promise<boolean> =>
  (await getRow("switches", { name: `cancelled/${jobId}` })) !== undefined;
