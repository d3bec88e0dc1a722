import { resizeSidebar, saveSidebarWidth, SIDEBAR_WIDTH, sidebarWidth } from "../preferences/preferences";
import styles from "./Sidebar.module.css";

const KEY_STEPS: Record<string, number> = { ArrowLeft: -16, ArrowRight: 16 };

function setWidth(width: number) {
  resizeSidebar(width);
  saveSidebarWidth();
}

export function Resizer() {
  return (
    <div
      class={styles.resizer}
      role="separator"
      aria-label="Sidebar width"
      aria-orientation="vertical"
      aria-valuemin={SIDEBAR_WIDTH.min}
      aria-valuemax={SIDEBAR_WIDTH.max}
      aria-valuenow={sidebarWidth.value}
      tabIndex={0}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && resizeSidebar(event.clientX)}
      onLostPointerCapture={saveSidebarWidth}
      onDblClick={() => setWidth(SIDEBAR_WIDTH.usual)}
      onKeyDown={({ key }) => KEY_STEPS[key] && setWidth(sidebarWidth.value + KEY_STEPS[key])}
    />
  );
}
