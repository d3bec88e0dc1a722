import { signal } from "@preact/signals";
import { asProblem } from "../api/client";
import type { Variant } from "../api/generated";

export interface Action {
  label: string;
  run(): unknown;
}

export interface Toast {
  title: string;
  variant: Variant;
  lines?: string[];
  action?: Action;
  /** It takes the place of a toast on the same topic. */
  topic?: string;
}

const MOST_SHOWN = 3;
let lastId = 0;

export const toasts = signal<readonly (Toast & { id: number })[]>([]);

export function showToast(toast: Toast) {
  const replaced = toast.topic && toasts.value.find(({ topic }) => topic === toast.topic);
  if (replaced) {
    toasts.value = toasts.value.map((shown) => (shown === replaced ? { ...toast, id: shown.id } : shown));
    return;
  }
  const wording = ({ title, lines }: Toast) => [title, lines].join();
  // Two deletions can read alike, and each needs its own Undo.
  const others = toasts.value.filter((shown) => shown.action || wording(shown) !== wording(toast));
  toasts.value = [...others, { ...toast, id: ++lastId }].slice(-MOST_SHOWN);
}

export function dismissToast(id: number) {
  toasts.value = toasts.value.filter((toast) => toast.id !== id);
}

/** A handler for `catch` that tells the user what failed, why, and what to do. */
export function reportFailure(title: string) {
  return (error: unknown): undefined => {
    const { message, nextSteps } = asProblem(error);
    showToast({ title, variant: "error", lines: [message, ...nextSteps] });
  };
}
