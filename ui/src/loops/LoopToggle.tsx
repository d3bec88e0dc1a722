import { Repeat } from "lucide-preact";
import { Button } from "../components/Button";
import { lazy } from "../components/lazy";
import { focusPrompt } from "../composer/PromptBox";
import { KEYS } from "../shortcuts/keys";
import { useShortcuts } from "../shortcuts/useShortcuts";
import { editForm, formOf } from "./form";

export const LoopFields = lazy(() => import("./LoopFields").then((module) => module.LoopFields));

export function LoopToggle({ box }: { box: string }) {
  const on = Boolean(formOf(box).on);
  function toggle() {
    editForm(box, { on: !on });
    focusPrompt();
  }
  useShortcuts([[KEYS.loop, toggle]]);
  return (
    <Button
      look="quiet"
      icon={Repeat}
      aria-pressed={on}
      title={`Keep the agent working until the task is verified (${KEYS.loop.label})`}
      onClick={toggle}
    >
      Loop
    </Button>
  );
}
