import { signal } from "@preact/signals";
import { readPreferences, writePreference } from "../api/preferences";
import { reportFailure } from "../toasts/toasts";
import styles from "./Panel.module.css";

const HEIGHT = { min: 120, usual: 280 };
const KEY_STEPS: Record<string, number> = { ArrowUp: 16, ArrowDown: -16 };

/** What the user wants. A short window gives less. */
export const panelHeight = signal(HEIGHT.usual);

const resize = (height: number) => (panelHeight.value = Math.max(HEIGHT.min, Math.round(height)));
const panelOf = (handle: HTMLElement) => handle.parentElement!.getBoundingClientRect();

function save(height: number) {
  writePreference("terminalHeight", resize(height)).catch(reportFailure("Could not save the preference"));
}

const { terminalHeight } = await readPreferences();
if (typeof terminalHeight === "number") resize(terminalHeight);

export function HeightHandle() {
  return (
    <div
      class={styles.handle}
      role="separator"
      aria-label="Terminal height"
      aria-valuemin={HEIGHT.min}
      aria-valuemax={innerHeight}
      aria-valuenow={panelHeight.value}
      tabIndex={0}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget: handle, pointerId, clientY }) =>
        handle.hasPointerCapture(pointerId) && resize(panelOf(handle).bottom - clientY)
      }
      onLostPointerCapture={({ currentTarget }) => save(panelOf(currentTarget).height)}
      onDblClick={() => save(HEIGHT.usual)}
      onKeyDown={({ key, currentTarget }) => KEY_STEPS[key] && save(panelOf(currentTarget).height + KEY_STEPS[key])}
    />
  );
}
