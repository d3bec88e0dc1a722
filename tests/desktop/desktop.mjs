// The real desktop program on a desktop of its own, used from outside: by its tray, its windows and real keys.
import { builtProgram } from "../../scripts/cargo.mjs";
import { connectToEngine } from "../support/engine.mjs";
import { readyTimes } from "../support/log.mjs";
import { startPanel } from "../support/panel.mjs";
import { childrenOf, nameOf } from "../support/processes.mjs";
import { hasExited, Sandbox } from "../support/sandbox.mjs";
import { until } from "../support/wait.mjs";

export { until };
export const MAIN = "Coppice";
export const PROMPT = "New session";
export const QUESTION = "Quit Coppice?";
export const [cli, program] = ["coppice", "coppice-desktop"].map((name) => builtProgram("debug", name));

/** A desktop with a repository at `project` and, unless `tray` is false, a `panel`. The app is not yet running. */
export async function startDesktop(t, { tray = true, ...options } = {}) {
  const desktop = new Desktop(options);
  t.after(() => desktop.close());
  desktop.project = desktop.repository("shop");
  await desktop.startDesktop();
  if (tray) desktop.panel = await startPanel(desktop);
  return desktop;
}

export async function exitStatus(child) {
  await until(`${child.spawnfile} to exit`, () => hasExited(child));
  return child.exitCode ?? child.signalCode;
}

export const pageProcesses = (app) => childrenOf(app.pid).filter((pid) => nameOf(pid).startsWith("WebKitWeb"));

class Desktop extends Sandbox {
  launch(...args) {
    return this.spawn(program, args, { stdio: ["ignore", "inherit", "inherit"] });
  }

  /** Launches the app, and waits until its window is usable. */
  open(...args) {
    return this.opensWindow(() => this.launch(...args));
  }

  /** Runs `action`, and waits until one more page has drawn itself. */
  async opensWindow(action) {
    const before = readyTimes(this.home).length;
    const result = await action();
    await until("a window to be ready", () => readyTimes(this.home).length > before);
    return result;
  }

  /** Calls whichever engine is running, once there is one. */
  async call(method, params) {
    const engine = await until("an engine to listen", () => connectToEngine(this.home));
    return engine.call(method, params).finally(engine.close);
  }

  startSession(title, message, params) {
    return this.call("sessions.create", { agentId: "scripted", cwd: this.project, title, message, ...params });
  }

  /** Starts a turn that goes on until the file `gate` is in `agentHome`. */
  startWork(title, params) {
    return this.startSession(title, "@@pid\n@@hold gate\n@@say Done", params);
  }

  async outcome({ runId }) {
    return (await this.call("agent.wait", { runId })).status;
  }

  #windows() {
    const ids = this.run("sh", ["-c", "xdotool search --onlyvisible --class coppice-desktop || true"]).match(/\d+/g);
    return (ids ?? []).map((id) => ({ id, title: this.run("xdotool", ["getwindowname", id]).trim() }));
  }

  /** Waits until the app shows these windows and no others. */
  async shows(...titles) {
    await until(`the windows [${titles}]`, () => {
      const shown = this.#windows().map(({ title }) => title);
      if (String(shown.toSorted()) !== String(titles.toSorted())) throw new Error(`[${shown}]`);
      return true;
    });
  }

  window(title) {
    return until(`the window "${title}"`, () => this.#windows().find((window) => window.title === title)?.id);
  }

  hasFocus(title) {
    return until(`"${title}" to have the focus`, () => {
      return this.run("xdotool", ["getactivewindow", "getwindowname"]).trim() === title;
    });
  }

  /** Gives the window the focus, and then runs an xdotool command. */
  async use(title, ...command) {
    this.run("xdotool", ["windowactivate", "--sync", await this.window(title)]);
    if (command.length > 0) this.run("xdotool", command);
  }

  closeWindow(title) {
    return this.use(title, "key", "alt+F4");
  }

  /** Presses the first button of the question, or with `false` leaves it. */
  answer(confirmed) {
    return this.use(QUESTION, "key", ...(confirmed ? ["Return"] : ["Escape"]));
  }
}
