// Prints the nanoseconds that OpenClaw takes for one operation on one text: warm, and the median of five rounds.
// usage: node openclaw.mjs LOADER.mjs INPUT.json

import { readFileSync } from "node:fs";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [loader, input] = process.argv.slice(2);
const { op, text } = JSON.parse(readFileSync(input, "utf8"));
const openclaw = await (await import(pathToFileURL(loader).href)).load();

function meanOverRound() {
  const started = process.hrtime.bigint();
  for (let calls = 1; ; calls++) {
    openclaw[op](text);
    const elapsed = Number(process.hrtime.bigint() - started);
    if (elapsed > 1e8) return elapsed / calls;
  }
}

const [, ...warm] = Array.from({ length: 6 }, meanOverRound);
process.stdout.write(String(warm.sort((a, b) => a - b)[2]));
