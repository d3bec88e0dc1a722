import { useRef } from "preact/hooks";
import { call } from "../api/client";
import { sessions } from "../state/store";
import { reportFailure } from "../toasts/toasts";

const STEPS: Record<string, number> = { ArrowUp: 1, ArrowDown: -1 };

/** Up and Down go through earlier prompts, from an empty box. It gives what takes a key, and says whether it did. */
export function useHistory(draftId: string, current: () => string, setText: (text: string) => void) {
  const recalled = useRef({ prompts: [] as string[], at: -1 });

  async function recall(step: number) {
    if (!current()) {
      const sessionKey = sessions.value.has(draftId) ? draftId : undefined;
      const { prompts } = await call("chat.prompts", { sessionKey });
      if (current()) return;
      recalled.current = { prompts, at: -1 };
    }
    const { prompts, at } = recalled.current;
    recalled.current.at = Math.min(at + step, prompts.length - 1);
    setText(prompts[recalled.current.at] ?? "");
  }

  return ({ key, shiftKey, currentTarget }: KeyboardEvent): boolean => {
    const [step, { prompts, at }] = [STEPS[key], recalled.current];
    const caret = (currentTarget as HTMLTextAreaElement).selectionStart;
    const atAnEnd = caret === 0 || caret === current().length;
    if (!step || shiftKey || !(current() ? current() === prompts[at] && atAnEnd : step > 0)) return false;
    recall(step).catch(reportFailure("Could not load earlier prompts"));
    return true;
  };
}
