// One emulator for each terminal that has been shown. It reads only while it is in view.
import { FitAddon } from "@xterm/addon-fit";
import { asApiError, call } from "../api/client";
import type { TerminalId } from "../api/generated";
import { theme } from "../preferences/preferences";
import { reportFailure } from "../toasts/toasts";
import { createEmulator, themeAt } from "./emulator";
import { terminals } from "./terminals";

const ESCAPE = "\u001b";
/** xterm.js lets the page draw and hear keys only between writes. */
const SLICE_BYTES = 4096;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** A terminal that has just ended is no failure. */
function reportUnlessEnded(title: string) {
  return (error: unknown) => {
    if (!["not_found", "invalid_state"].includes(asApiError(error).code)) reportFailure(title)(error);
  };
}

class Screen {
  #handle: TerminalId;
  #element = document.createElement("div");
  #emulator = createEmulator();
  #fit = new FitAddon();
  #next = 0;
  #reading = false;
  #replaying = false;
  #unsent = "";
  #sending = false;
  #lastResize: Promise<unknown> = Promise.resolve();

  constructor(handle: TerminalId) {
    this.#handle = handle;
    this.#emulator.loadAddon(this.#fit);
    this.#emulator.onData((text) => {
      // An answer to an old query would be typed into whatever runs now.
      if (!(this.#replaying && text.startsWith(ESCAPE))) void this.#send(text);
    });
    this.#emulator.onResize(() => this.#sendSize());
  }

  /** It returns what takes it out of view again. */
  showIn(place: HTMLElement): () => void {
    place.append(this.#element);
    const paint = () => void (this.#emulator.options.theme = themeAt(this.#element));
    // The page's own theme is set just after the signal.
    const stopFollowing = theme.subscribe(() => queueMicrotask(paint));
    systemIsDark.addEventListener("change", paint);
    if (!this.#emulator.element) this.#emulator.open(this.#element);
    this.#fit.fit();
    this.#sendSize();
    const sizes = new ResizeObserver(() => this.#fit.fit());
    sizes.observe(place);
    void this.#read();
    return () => {
      sizes.disconnect();
      stopFollowing();
      systemIsDark.removeEventListener("change", paint);
      this.#element.remove();
    };
  }

  focus() {
    this.#emulator.focus();
  }

  dispose() {
    this.#element.remove();
    this.#emulator.dispose();
  }

  /** The next page is asked for once this one is drawn, and the engine holds the program to that pace. */
  async #read() {
    if (this.#reading || !this.#element.isConnected) return;
    this.#reading = true;
    const page = await call("terminals.read", {
      handle: this.#handle,
      from: this.#next,
      wait: true,
      screen: true,
    }).catch(reportUnlessEnded("Could not read the terminal"));
    if (!page || !screens.has(this.#handle)) return void (this.#reading = false);
    if (page.skipped > 0) this.#emulator.reset();
    this.#replaying = page.replay;
    this.#next = page.next;
    const bytes = Uint8Array.from(atob(page.data), (byte) => byte.charCodeAt(0));
    for (let at = 0; at < bytes.length; at += SLICE_BYTES) this.#emulator.write(bytes.subarray(at, at + SLICE_BYTES));
    await new Promise<void>((drawn) => this.#emulator.write("", drawn));
    this.#replaying = this.#reading = false;
    if (page.ended) this.#emulator.write(`${ESCAPE}[?25l`);
    else void this.#read();
  }

  /** One call at a time keeps keys in order. Those typed meanwhile go together. */
  async #send(text: string) {
    this.#unsent += text;
    if (this.#sending || !this.#unsent) return;
    const params = { handle: this.#handle, text: this.#unsent };
    [this.#unsent, this.#sending] = ["", true];
    await call("terminals.write", params).catch(reportUnlessEnded("Could not type into the terminal"));
    this.#sending = false;
    void this.#send("");
  }

  #sendSize() {
    this.#lastResize = this.#lastResize
      .then(() =>
        call("terminals.resize", { handle: this.#handle, cols: this.#emulator.cols, rows: this.#emulator.rows }),
      )
      .catch(reportUnlessEnded("Could not resize the terminal"));
  }
}

const screens = new Map<TerminalId, Screen>();

export function screenOf(handle: TerminalId): Screen {
  if (!screens.has(handle)) screens.set(handle, new Screen(handle));
  return screens.get(handle)!;
}

terminals.subscribe((open) => {
  for (const [handle, screen] of screens) {
    if (open.has(handle)) continue;
    screens.delete(handle);
    screen.dispose();
  }
});
