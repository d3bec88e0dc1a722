import { useEffect, useRef } from "preact/hooks";

/** Calls `look` whenever the user comes back to the window, perhaps from an editor or a terminal. */
export function useOnReturn(look: () => unknown) {
  const latest = useRef(look);
  latest.current = look;
  useEffect(() => {
    const onFocus = () => latest.current();
    addEventListener("focus", onFocus);
    return () => removeEventListener("focus", onFocus);
  }, []);
}
