import { signal } from "@preact/signals";
import type { ComponentType, FunctionComponent } from "preact";
import { reportFailure } from "../toasts/toasts";

/** A component whose code loads on first use, and which shows nothing until then. */
export function lazy<P extends object>(
  load: () => Promise<ComponentType<P>>,
): FunctionComponent<P> & { load(): unknown } {
  const loaded = signal<ComponentType<P>>();
  let loading: Promise<unknown> | undefined;
  const begin = () =>
    (loading ??= load().then((found) => (loaded.value = found), reportFailure("Could not load part of the window")));
  const Lazy: FunctionComponent<P> = (props) => {
    void begin();
    return loaded.value ? <loaded.value {...props} /> : null;
  };
  return Object.assign(Lazy, { load: begin });
}
