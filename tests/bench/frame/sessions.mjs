/** Sends a prompt to the scripted agent, and waits for its turn to end well. */
export async function runTurn(engine, sessionKey, message) {
  await finish(engine, await engine.call("chat.send", { sessionKey, message, deliver: false }));
}

export async function finish(engine, { runId }) {
  const { status, problem } = await engine.call("agent.wait", { runId });
  if (status !== "ok") throw new Error(`The turn ended as ${status}: ${problem?.message}`);
}

const ANSWER = [
  "The redirect was lost because `login` **always** returned to the home page.",
  "- It now reads `next` from the query.\\n- A path on another site is refused.",
  "```rust\\nlet next = query.next.filter(is_local).unwrap_or_else(home);\\nredirect(next)\\n```",
].join("\\n\\n");
const TURN = `Fix the login\n@@think Where is the redirect?\n@@output 2000\n@@say ${ANSWER}`;

/** A data directory as a busy user leaves it: tabs with a worktree and a turn each, ten turns in the selected one. */
export async function sandboxWithTabs(bench, count) {
  const sandbox = bench.sandbox();
  const cwd = sandbox.repository();
  const engine = await bench.serve(sandbox);
  for (let tab = 1; tab <= count; tab++) {
    const params = { agentId: "scripted", cwd, title: `Task ${tab}`, message: TURN, select: true, deliver: false };
    const created = await engine.call("sessions.create", params);
    await finish(engine, created);
    if (tab === count) for (let turn = 1; turn < 10; turn++) await runTurn(engine, created.key, TURN);
    await engine.call("sessions.stop", { key: created.key });
  }
  await engine.stop();
  return sandbox;
}
