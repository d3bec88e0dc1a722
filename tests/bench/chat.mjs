// Starting a session, sending to it, streaming from it and reading its history, with the scripted agent.
import { createInterface } from "node:readline";
import { scriptedAgent } from "../../scripts/scripted-agent.mjs";
import { stop } from "../support/sandbox.mjs";
import { finish, runTurn } from "./frame/sessions.mjs";
import { medians, medianTimes, time } from "./frame/timing.mjs";

export default async function measure(bench) {
  const sandbox = bench.sandbox();
  const cwd = sandbox.repository();
  const engine = await bench.serve(sandbox);
  const create = (params) => engine.call("sessions.create", { agentId: "scripted", cwd, worktree: false, ...params });
  const scene = { bench, sandbox, engine, create, bare: await bench.serveBare() };
  for (const part of [creating, sending, streaming, reading]) await part(scene);
}

/** Talks to the agent directly, with no Coppice between. */
async function startAgent(sandbox) {
  const child = sandbox.spawn(process.execPath, [scriptedAgent, "--home", sandbox.agentHome], { stdio: "pipe" });
  let answer;
  let id = 0;
  createInterface({ input: child.stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    if (!message.method) answer(message.result);
  });
  function request(method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    return new Promise((resolve) => (answer = resolve));
  }
  await request("initialize", { protocolVersion: 1 });
  const { sessionId } = await request("session/new", { cwd: sandbox.root, mcpServers: [] });
  return { child, prompt: (text) => request("session/prompt", { sessionId, prompt: [{ type: "text", text }] }) };
}

/** Times `work`, and then hands its result to `tidy`. */
async function timeThen(work, tidy) {
  let result;
  const elapsed = await time(async () => (result = await work()));
  await tidy(result);
  return elapsed;
}

async function creating({ bench, sandbox, engine, create }) {
  const stopSession = ({ key }) => engine.call("sessions.stop", { key });
  const [value, own] = await medians(
    21,
    () => timeThen(create, stopSession),
    () =>
      timeThen(
        () => startAgent(sandbox),
        ({ child }) => stop(child),
      ),
  );
  bench.report({ name: "`sessions.create`, no worktree", value, floor: { name: "the agent's own start", value: own } });
}

async function sending({ bench, engine, create, bare }) {
  const params = { sessionKey: (await create()).key, message: "Carry on" };
  const [value, commit] = await medians(
    101,
    () =>
      timeThen(
        () => engine.call("chat.send", params),
        (sent) => finish(engine, sent),
      ),
    () => time(() => bare.call("commit", params)),
  );
  bench.report({ name: "`chat.send`", value, floor: { name: "one synced SQLite commit", value: commit } });
}

async function streaming({ bench, sandbox, engine, create }) {
  const [{ key }, agent] = [await create(), await startAgent(sandbox)];
  const prompt = "@@stream 20000";
  const [value, own] = await medianTimes(
    7,
    () => runTurn(engine, key, prompt),
    () => agent.prompt(prompt),
  );
  const floor = { name: "reading them from the agent", value: own };
  bench.report({ name: "A turn of 20,000 chunks, stored", value, floor });
}

async function reading({ bench, engine, create, bare }) {
  const hundredItems = "@@output 2500\n".repeat(100);
  const [small, large] = [(await create()).key, (await create()).key];
  await runTurn(engine, small, hundredItems);
  for (let turn = 0; turn < 100; turn++) await runTurn(engine, large, hundredItems.repeat(10));

  const page = (sessionKey) => () => engine.call("chat.history", { sessionKey });
  await bare.call("hold", await page(small)());
  const times = await medianTimes(101, page(small), page(large), () => bare.call("echo"));
  const floor = { name: "the same bytes, ready to send", value: times[2] };
  bench.report({ name: "`chat.history`, a page of 100 items", value: times[0], floor });
  bench.report({ name: "`chat.history`, a page of 100,000 items (250 MB)", value: times[1], floor });
}
