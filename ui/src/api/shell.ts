// What the desktop program does for the page, apart from reaching the engine.
import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";

declare global {
  interface Window {
    __TAURI_INTERNALS__: { metadata: { currentWindow: { label: string } } };
  }
}

/** Read directly: `@tauri-apps/api/window` would add 15 kB to the first bundle for this one word. */
export const windowLabel = () => window.__TAURI_INTERNALS__.metadata.currentWindow.label;

export const pickFolder = () => invoke<string | null>("pick_folder");
export const openUrl = (url: string) => invoke<void>("open_url", { url });
export const saveText = (name: string, text: string) => invoke<string | null>("save_text", { name, text });
export const setZoom = (factor: number) => invoke<void>("set_zoom", { factor });
export const setWindowTheme = (theme?: "light" | "dark") => invoke<void>("set_theme", { theme });
/** Resolves to whether it is on, after any change. */
export const startAtLogin = (on?: boolean) => invoke<boolean>("start_at_login", { on });
export const closeWindow = () => invoke<void>("close_window");
export const quit = () => invoke<void>("quit");

/** Call it after rendering. The second animation frame begins once the first is painted. */
export async function reportReadyOncePainted() {
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  void invoke("window_ready");
}

/** The window stays open until `save` is done. */
export function beforeClose(save: () => Promise<unknown>) {
  void listen("flush", () => void save().finally(() => invoke("flushed")));
}

/** An image comes as `data`, in base64, and any other file as its `path`. */
export type DroppedFile = { name: string } & ({ data: string } | { path: string } | { problem: string });

/** It returns what stops listening. */
function hear<T>(name: string, listener: (payload: T) => void): () => void {
  const listening = listen<T>(name, ({ payload }) => listener(payload), { target: windowLabel() });
  return () => void listening.then((stop) => stop());
}

/** WebKitGTK keeps dropped files from the page, so the desktop program reads them. */
export const onFilesDropped = (listener: (files: DroppedFile[]) => void) => hear("dropped", listener);
export const onMenuCommand = (listener: (label: string) => void) => hear("command", listener);
