const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** The arrow keys move between a scrolling list's `stops`, which keeps them out of the Tab order. */
export function stepFocus(event: KeyboardEvent, stops: string) {
  const [list, from, step] = [event.currentTarget as HTMLElement, event.target as HTMLElement, STEPS[event.key]];
  if (!step || from.matches("textarea")) return;
  const all = [...list.querySelectorAll<HTMLElement>(stops)];
  const top = (from === list ? list : from).getBoundingClientRect().top;
  const next = all.includes(from)
    ? all[all.indexOf(from) + step]
    : all.find((stop) => stop.getBoundingClientRect().top >= top);
  if (!next) return;
  event.preventDefault();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
}
