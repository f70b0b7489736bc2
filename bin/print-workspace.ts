// Prints the workspace in the given directory as JSON, or its validation errors on stderr.
import { exitOnCommandError } from "../cli/command-error.ts";
import { loadWorkspace } from "../cli/files.ts";

console.log(JSON.stringify(await loadWorkspace(process.argv[2] ?? "").catch(exitOnCommandError)));
