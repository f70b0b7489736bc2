// Runs one part in its own process, so that state left by another part can't affect it.
const [part, ofac] = process.argv.slice(2);
process.on("disconnect", () => process.exit());
const { measurePart } = await import(`./parts/${part}.ts`);
process.send!(await measurePart({ ofac }), () => process.exit());
