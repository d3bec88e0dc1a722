// What the window can do now, by name. The palette lists it, the menu bar runs it, and each command's keys are bound.
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { MenuItem } from "../components/Menu";
import type { Shortcut } from "./keys";
import { HasKeyboard, useShortcuts, type Binding } from "./useShortcuts";

export interface Command extends MenuItem {
  keys?: Shortcut;
}

const offers = new Set<{ current: Command[] }>();

export const commands = () => [...offers].flatMap(({ current }) => current).filter(({ disabled }) => !disabled);

/** Offers these while the component is mounted. */
export function useCommands(offered: Command[]) {
  const latest = useRef(offered);
  latest.current = useContext(HasKeyboard) ? offered : [];
  useLayoutEffect(() => {
    offers.add(latest);
    return () => void offers.delete(latest);
  }, []);
  useShortcuts(offered.flatMap(({ keys, disabled, run }): Binding[] => (keys && !disabled ? [[keys, run]] : [])));
}
