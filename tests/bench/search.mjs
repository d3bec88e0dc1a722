// `chat.search` over a million items, beside the same over ten thousand.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { runTurn } from "./frame/sessions.mjs";
import { medianTimes } from "./frame/timing.mjs";

const ITEMS_A_SESSION = 10_000;
const QUERIES = [
  "the",
  "the redirect",
  "redir",
  "word9x",
  "wor",
  "parseConfig7",
  "config",
  "登录",
  "the absent",
  "word1x word900x",
];

/** A few words are in nearly every item, and most are rare, as in real text. */
function sentence(index) {
  const spread = (salt) => ((Math.imul(index + 1, 2654435761 + salt * 40502) >>> 0) % 1000) / 1000;
  const words = Array.from({ length: 10 }, (_, salt) => `word${Math.floor(5000 ** spread(salt))}x`);
  return `@@say the ${words.join(" ")} ${["redirect", `parseConfig${index % 50}`, "修复登录页面"][index % 3]}`;
}

async function engineWith(bench, sessions) {
  const sandbox = bench.sandbox();
  const [cwd, engine] = [join(sandbox.root, "folder"), await bench.serve(sandbox)];
  mkdirSync(cwd);
  const { key } = await engine.call("sessions.create", { agentId: "scripted", cwd, worktree: false });
  for (let first = 0; first < ITEMS_A_SESSION; first += 100) {
    await runTurn(engine, key, Array.from({ length: 99 }, (_, at) => sentence(first + at)).join("\n"));
  }
  for (let copy = 1; copy < sessions; copy++) {
    await engine.call("sessions.delete", { key: (await engine.call("sessions.fork", { sessionKey: key })).key });
  }
  return engine;
}

export default async function measure(bench) {
  const engines = [await engineWith(bench, 100), await engineWith(bench, 1)];
  const times = [];
  for (const query of QUERIES) {
    times.push([
      ...(await medianTimes(11, ...engines.map((engine) => () => engine.call("chat.search", { query })))),
      query,
    ]);
  }
  times.sort(([one], [other]) => one - other);
  for (const [kind, [value, small, query]] of Object.entries({
    median: times[times.length / 2],
    slowest: times.at(-1),
  })) {
    bench.report({
      name: `Search of a million items, the ${kind} of ten queries (“${query}”)`,
      value,
      floor: { name: "the same of 10,000", value: small },
      target: { value: 50 },
    });
  }
}
