import { createContext } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { isComposing, type Shortcut } from "./keys";

export type Binding = [Shortcut, () => unknown];

/** Of two chats side by side, keys go to one. */
export const HasKeyboard = createContext(true);

/**
 * Binds keys while the component is mounted. They rest while a dialog or menu is open, unless `inDialog` is set.
 * A held key acts once, so that it cannot answer a run of approvals unseen.
 */
export function useShortcuts(bindings: Binding[], { inDialog = false } = {}) {
  const latest = useRef(bindings);
  latest.current = useContext(HasKeyboard) ? bindings : [];
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (event.defaultPrevented || isComposing(event)) return;
      const binding = latest.current.find(([keys]) => keys.matches(event));
      if (!binding || (!inDialog && document.querySelector("dialog[open]"))) return;
      event.preventDefault();
      if (!event.repeat) binding[1]();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [inDialog]);
}
