// Preloaded with `--import`: writes the process's resource usage to file descriptor 3 on exit.
const { writeSync } = process.getBuiltinModule("node:fs");

process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));
