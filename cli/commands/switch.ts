import { Command } from "commander";
import type { SwitchView } from "../../contracts/api/views.ts";
import { createRemoteCommand, type RemoteOptions } from "../client/command.ts";
import { connectToStack } from "../client/server.ts";
import { formatTable, printResult } from "../output.ts";

const formatSwitchTable = (items: SwitchView[]): string =>
  formatTable([
    ["TARGET", "STATE", "BY", "AT", "REASON"],
    ...items.map(({ target, stopped, by = "", at = "", reason = "" }) => [
      target,
      stopped ? "stopped" : "running",
      by,
      at,
      reason,
    ]),
  ]);

const listCommand = createRemoteCommand("list", "show every switch").action(
  async (options: RemoteOptions) => {
    const { items } = await (
      await connectToStack(options)
    ).get<{ items: SwitchView[] }>("/switches");
    printResult(options, { items }, formatSwitchTable(items));
  },
);

const createToggleCommand = (name: "stop" | "release", description: string): Command =>
  createRemoteCommand(name, description)
    .argument("<target>", "such as system, agent:research or edge:orchestrator:policy")
    .option("--reason <text>", "why")
    .action(async (target: string, options: RemoteOptions & { reason?: string }) => {
      const server = await connectToStack(options);
      const body = { stopped: name === "stop", reason: options.reason };
      const switchView = await server.send<SwitchView>(
        "PUT",
        `/switches/${encodeURIComponent(target)}`,
        body,
      );
      printResult(options, switchView, formatSwitchTable([switchView]));
    });

export const switchCommand = new Command("switch")
  .description("stop or release the system, an agent or an edge, as an owner")
  .addCommand(listCommand, { isDefault: true })
  .addCommand(createToggleCommand("stop", "stop a target, from each job's next step on"))
  .addCommand(createToggleCommand("release", "release a target, and wake the jobs that it held"));
