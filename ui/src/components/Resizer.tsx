import type { Width } from "../preferences/preferences";
import styles from "./Resizer.module.css";

const KEY_STEPS: Record<string, number> = { ArrowLeft: -16, ArrowRight: 16 };

/** The edge by which a panel is made wider or narrower. */
export function Resizer({ label, size, edge }: { label: string; size: Width; edge: "left" | "right" }) {
  const { width, min, usual, max, resize, save } = size;
  const set = (wanted: number) => (resize(wanted), save());
  function onPointerMove({ currentTarget, pointerId, clientX }: PointerEvent) {
    const handle = currentTarget as HTMLElement;
    const { left, right } = handle.parentElement!.getBoundingClientRect();
    if (handle.hasPointerCapture(pointerId)) resize(edge === "right" ? clientX - left : right - clientX);
  }
  return (
    <div
      class={styles.resizer}
      data-edge={edge}
      role="separator"
      aria-label={label}
      aria-orientation="vertical"
      aria-valuemin={min}
      aria-valuemax={max}
      aria-valuenow={width.value}
      tabIndex={0}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={onPointerMove}
      onLostPointerCapture={save}
      onDblClick={() => set(usual)}
      onKeyDown={({ key }) => KEY_STEPS[key] && set(width.value + KEY_STEPS[key] * (edge === "right" ? 1 : -1))}
    />
  );
}
