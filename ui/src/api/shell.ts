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

/** `data` is base64. */
export type DroppedFile = { name: string; data: string } | { name: string; problem: string };

/** WebKitGTK keeps dropped files from the page, so the desktop program reads them. It returns what stops listening. */
export function onFilesDropped(listener: (files: DroppedFile[]) => void): () => void {
  const listening = listen<DroppedFile[]>("dropped", ({ payload }) => listener(payload), { target: windowLabel() });
  return () => void listening.then((stop) => stop());
}
