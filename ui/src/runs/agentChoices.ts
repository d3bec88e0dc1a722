import { agents } from "../agents/agents";
import type { MenuItem } from "../components/Menu";

export function agentChoices(choose: (id: string) => unknown, chosen?: string): MenuItem[] {
  return (agents.value ?? []).map(({ id, name, available }) => ({
    label: name,
    detail: available ? undefined : "Not installed",
    disabled: !available,
    checked: chosen === undefined ? undefined : id === chosen,
    run: () => choose(id),
  }));
}
