import { Command, InvalidArgumentError, Option } from "commander";

export interface RemoteOptions {
  url?: string;
  json?: boolean;
}

/** Creates a command that calls a running stack, with the `--url` and `--json` options. */
export const createRemoteCommand = (name: string, description: string): Command =>
  new Command(name)
    .description(description)
    .addOption(
      new Option("--url <address>", "the stack (default: the one last logged in to)").env(
        "COUNTERSIGN_URL",
      ),
    )
    .option("--json", "print JSON");

export function parsePositiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1.");
  return Number(text);
}

/** Parses a `name=value` argument and adds it to `previousPairs`. A repeated name is an error. */
export function collectPairs(
  text: string,
  previousPairs: Record<string, string> = {},
): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name || !value) throw new InvalidArgumentError("It must be a name, then =, then a value.");
  if (Object.hasOwn(previousPairs, name)) throw new InvalidArgumentError(`${name} is given twice.`);
  return { ...previousPairs, [name]: value };
}
