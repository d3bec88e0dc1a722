// The loop options of a prompt box, as typed. One that is left empty takes the engine's default.
import { signal } from "@preact/signals";
import type { LoopOptions, LoopStrategy } from "../api/generated";
import { without } from "../state/live";

export interface Form {
  on?: boolean;
  check?: string;
  /** Not even the project's. */
  noCheck?: boolean;
  verifier?: string;
  strategy?: LoopStrategy;
  promise?: string;
  iterations?: string;
  minutes?: string;
  tokens?: string;
}

/** A composer's box goes by its session's key. */
export const NEW_SESSION_BOX = "new";

const forms = signal<ReadonlyMap<string, Form>>(new Map());

export const formOf = (box: string): Form => forms.value.get(box) ?? {};

export function editForm(box: string, change: Form) {
  forms.value = new Map(forms.value).set(box, { ...formOf(box), ...change });
}

/** A form that was changed while its loop started is meant for the next one, and stays. */
export function clearForm(box: string, used: Form) {
  if (formOf(box) === used) forms.value = without(forms.value, box);
}

const amount = (typed?: string) => (typed?.trim() ? Number(typed) : undefined);
const isCount = (value = 1) => Number.isSafeInteger(value) && value > 0;

/** The options to start with, or what the user must correct. */
export function toOptions(form: Form): LoopOptions | string {
  const [maxIterations, maxMinutes, maxTokens] = [form.iterations, form.minutes, form.tokens].map(amount);
  if (!isCount(maxIterations)) return "Iterations must be a whole number above zero.";
  if (!isCount(maxMinutes && Math.ceil(maxMinutes))) return "Minutes must be a number above zero.";
  if (!isCount(maxTokens)) return "Tokens must be a whole number above zero.";
  return {
    check: form.noCheck ? "" : form.check?.trim() || undefined,
    verifier: form.verifier,
    strategy: form.strategy,
    completionPromise: form.promise?.trim() || undefined,
    maxIterations,
    maxMinutes,
    maxTokens,
  };
}
