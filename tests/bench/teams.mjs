// Eight members pass 10,000 messages round a ring over MCP, and then the user writes to one that is idle.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median, medianTimes } from "./frame/timing.mjs";

const NAMES = Array.from({ length: 8 }, (_, index) => `m${index}`);
const MESSAGES = 10_000;
const SPAN = 500;
const QUIET = "@@say Noted";

const passesOn = (index) => `@@mcp send ${JSON.stringify({ to: NAMES[(index + 1) % NAMES.length], text: "Yours" })}`;

export default async function measure(bench) {
  const sandbox = bench.sandbox({ config: "[teams]\nmax_messages_per_run = 20000\nmax_member_turns = 5000" });
  for (const name of NAMES) bench.addForgetfulAgent(sandbox, name, QUIET);
  const script = (reply) => NAMES.forEach((name, index) => writeFileSync(join(sandbox.agentHome, name), reply(index)));
  mkdirSync(join(sandbox.home, "teams"));
  const definition = NAMES.map((name) => `[[members]]\nname = "${name}"\nagent = "${name}"\n`).join("");
  writeFileSync(join(sandbox.home, "teams/ring.toml"), definition);

  const [cwd, engine] = [sandbox.repository(), await bench.serve(sandbox)];
  const waits = new Set();
  await engine.subscribe((event) => waits.forEach((wait) => wait(event)));
  const event = (holds) =>
    new Promise((resolve) => {
      const wait = (given) => holds(given) && waits.delete(wait) && resolve();
      waits.add(wait);
    });
  const { teamRunId } = await engine.call("teams.create", { name: "ring", cwd, objective: "Pass it on" });
  async function atRest() {
    for (;;) {
      const changed = event((given) => given.event === "team.changed");
      const team = await engine.call("teams.get", { teamRunId });
      if (team.status !== "creating" && team.status !== "active") throw new Error(team.reason);
      if (team.needsUser) return team;
      await changed;
    }
  }
  await atRest();

  script(passesOn);
  const sentAt = new Map();
  const exchanged = event(({ data }) => {
    if (data.mail && !sentAt.has(data.mail.id)) sentAt.set(data.mail.id, performance.now());
    return sentAt.size === MESSAGES;
  });
  await engine.call("orchestration.send", { to: NAMES[0], text: "Begin" });
  await exchanged;
  script(() => QUIET);
  const { members } = await atRest();
  if (members.some((member) => member.pendingInjectedMessageIds.length > 0)) throw new Error("Mail is left over.");
  const times = [...sentAt.values()];
  const hops = times.slice(1).map((time, index) => time - times[index]);
  bench.report({
    name: "A team's 10,000th message, from one member's turn to the next's",
    value: median(hops.slice(-SPAN)),
    floor: { name: "its first 500", value: median(hops.slice(0, SPAN)) },
    target: { ratio: 1.25 },
  });

  const { key } = await engine.call("sessions.create", { agentId: NAMES[1], cwd });
  const answered = (sessionKey, method, params) =>
    Promise.all([
      event(({ data }) => data.sessionKey === sessionKey && data.item?.kind === "assistant"),
      engine.call(method, params),
    ]);
  const [value, direct] = await medianTimes(
    101,
    () => answered(members[1].sessionKey, "orchestration.send", { to: NAMES[1], text: "Yours" }),
    () => answered(key, "chat.send", { sessionKey: key, message: "Yours" }),
  );
  bench.report({
    name: "Mail to an idle member's first word, after those 10,000",
    value,
    floor: { name: "a chat message to the same agent", value: direct },
    target: { value: 10 },
  });
}
