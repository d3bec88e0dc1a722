// The tray and the notifications of a sandbox's desktop, as its user sees and clicks them.
import { createInterface } from "node:readline";
import { builtProgram } from "../../scripts/cargo.mjs";
import { stop } from "./sandbox.mjs";
import { until } from "./wait.mjs";

const flatten = (item) => [item, ...item.children.flatMap(flatten)];

/** The sandbox must have a desktop. Without this it has no tray. */
export async function startPanel(sandbox, program = builtProgram("debug", "examples/panel")) {
  const child = sandbox.spawn(program, [], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  await lines.next();

  async function ask(command) {
    child.stdin.write(`${command}\n`);
    const { result, error } = JSON.parse((await lines.next()).value);
    if (error) throw new Error(error);
    return result;
  }
  const items = async () => flatten(await ask("menu")).filter((item) => item.label);

  return {
    /** The menu's labels from the top, with those of a submenu after its own. */
    menu: async () => (await items()).map((item) => item.label),
    tooltip: () => ask("tooltip"),
    clickIcon: () => ask("click-icon"),
    /** Waits for the item. A menu that is redrawn meanwhile refuses the click, so it is tried again. */
    async choose(label) {
      await until(`the tray to offer "${label}"`, async () => {
        const item = (await items()).find((found) => found.label === label);
        return item && [await ask(`click-item ${item.id}`)];
      });
    },
    /** All that were shown, as `{ id, title, body }`. */
    notifications: () => ask("notifications"),
    clickNotification: ({ id }) => ask(`click-notification ${id}`),
    stop: () => stop(child),
  };
}
