// Measures a function's cold start. This file has no imports, so every module that the bundle needs
// counts towards the bundle's load time.
const { pathToFileURL } = process.getBuiltinModule("node:url");

const context = { awsRequestId: "cold", getRemainingTimeInMillis: () => 30_000 };

async function measureColdStart({ files, event }) {
  const urls = files.map((file) => pathToFileURL(file).href);
  const initialCpuUsage = process.cpuUsage();
  const getElapsedCpuMs = () => {
    const { user, system } = process.cpuUsage(initialCpuUsage);
    return (user + system) / 1000;
  };
  const modules = [];
  for (const url of urls) modules.push(await import(url));
  const loadMs = getElapsedCpuMs();
  const result = event === undefined ? undefined : await modules[0].handler(event, context);
  return {
    loadMs,
    totalMs: getElapsedCpuMs(),
    megabytes: process.resourceUsage().maxRSS / 1024,
    result,
  };
}

const message = await new Promise((resolve) => process.once("message", resolve));
const outcome = await measureColdStart(message).catch((error) => ({ error: error.message }));
process.send(outcome, () => process.exit());
