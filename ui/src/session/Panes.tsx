import { useLayoutEffect } from "preact/hooks";
import type { Session } from "../api/generated";
import { panelShown, panelWide } from "../changes/panel";
import { lazy } from "../components/lazy";
import { HasKeyboard } from "../shortcuts/useShortcuts";
import { painted } from "../state/view";
import { activeSession, besideHasKeyboard, besideSession } from "./beside";
import { SessionView } from "./SessionView";
import styles from "./SessionView.module.css";

const ChangesPanel = lazy(() => import("../changes/ChangesPanel").then((module) => module.ChangesPanel));

/** The selected chat, a second one beside it, and the Changes panel. */
export function Panes({ selected }: { selected: Session }) {
  const active = activeSession.value ?? selected;
  const withPanel = panelShown.value && painted.value;
  const shown = [selected, besideSession.value].filter((session) => session !== undefined);
  useLayoutEffect(() => void (besideHasKeyboard.value = false), [selected.key]);
  return (
    <div class={styles.panes} data-covered={(withPanel && panelWide.value) || undefined}>
      {shown.map((session) => {
        const take = () => void (besideHasKeyboard.value = session !== selected);
        return (
          <div
            key={session.key}
            class={styles.pane}
            data-chat
            data-active={session === active || undefined}
            onFocusIn={take}
            onPointerDown={take}
          >
            <HasKeyboard.Provider value={session === active}>
              <SessionView session={session} beside={session !== selected} />
            </HasKeyboard.Provider>
          </div>
        );
      })}
      {withPanel && <ChangesPanel key={active.key} session={active} />}
    </div>
  );
}
