import { ShieldCheck } from "lucide-preact";
import type { Model, PermissionMode } from "../api/generated";
import { choices, Menu, type MenuItem } from "../components/Menu";

const MODES: Record<PermissionMode, { label: string; detail: string }> = {
  plan: { label: "Plan", detail: "Reads and proposes, and changes nothing" },
  ask: { label: "Ask", detail: "Asks before each edit and command" },
  edit: { label: "Edit", detail: "Edits freely, and asks before commands" },
  full: { label: "Full access", detail: "Edits and runs commands without asking" },
};

export function ModePicker(props: { mode: PermissionMode; look?: "plain"; onChoose(mode: PermissionMode): unknown }) {
  const items = choices(MODES, props.mode, props.onChoose);
  return (
    <Menu label="Permissions" icon={ShieldCheck} look={props.look} value={MODES[props.mode].label} items={items} />
  );
}

interface ModelProps {
  models: Model[];
  model?: string;
  onChoose(model: string): unknown;
  /** Offers the agent's own default as a choice. */
  onClear?(): unknown;
}

export function ModelPicker({ models, model, onChoose, onClear }: ModelProps) {
  if (models.length === 0 && !(model && onClear)) return null;
  const items = models.map(({ id, name }): MenuItem => ({
    label: name,
    checked: id === model,
    run: () => onChoose(id),
  }));
  if (onClear) items.unshift({ label: "Default model", checked: !model, run: onClear });
  return (
    <Menu label="Model" value={models.find(({ id }) => id === model)?.name ?? model ?? "Default model"} items={items} />
  );
}
