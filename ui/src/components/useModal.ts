import { useLayoutEffect, useRef } from "preact/hooks";

/** Props that keep a `dialog` element open while it is mounted. Esc, or a press outside it, calls `onClose`. */
export function useModal(onClose: () => void) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = ref.current!;
    element.showModal();
    return () => element.close();
  }, []);
  return {
    ref,
    onClose,
    onMouseDown(event: MouseEvent) {
      if (event.target !== ref.current) return;
      event.preventDefault();
      ref.current?.close();
    },
  };
}
