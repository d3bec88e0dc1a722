/** The tab to show when `key` closes: the one after it, or else the one before. */
export function neighbour<T>(tabs: readonly T[], key: T): T | undefined {
  const at = tabs.indexOf(key);
  return tabs[at + 1] ?? tabs[at - 1];
}

/** The entry `step` places from `from`, going round. From outside the list it is the first or the last. */
export function cycle<T>(list: readonly T[], from: T | undefined, step: 1 | -1): T | undefined {
  const at = from === undefined ? -1 : list.indexOf(from);
  return at < 0 ? list.at(step > 0 ? 0 : -1) : list.at((at + step) % list.length);
}
