import { ChevronDown, Ellipsis, type LucideIcon } from "lucide-preact";
import { useState } from "preact/hooks";
import { Button, IconButton } from "./Button";
import { lazy } from "./lazy";

export interface MenuItem {
  label: string;
  detail?: string;
  icon?: LucideIcon;
  /** Items that follow each other with the same heading are listed under it. */
  heading?: string;
  /** Present on each of a set of choices. */
  checked?: boolean;
  disabled?: boolean;
  run(): unknown;
}

const MenuList = lazy(() => import("./MenuList").then((module) => module.MenuList));

interface Props {
  label: string;
  items: MenuItem[];
  /** The current choice. Without it the button is an ellipsis. */
  value?: string;
  icon?: LucideIcon;
  look?: "plain" | "quiet";
}

export function Menu({ label, items, value, icon, look = "quiet" }: Props) {
  const [anchor, setAnchor] = useState<HTMLElement>();
  const trigger = {
    "aria-haspopup": "menu" as const,
    "aria-expanded": Boolean(anchor),
    onClick: (event: MouseEvent) => setAnchor(event.currentTarget as HTMLElement),
  };
  return (
    <>
      {value === undefined ? (
        <IconButton icon={icon ?? Ellipsis} label={label} {...trigger} />
      ) : (
        <Button look={look} icon={icon} title={label} aria-label={`${label}: ${value}`} {...trigger}>
          <span class="truncate">{value}</span>
          <ChevronDown class="faint" />
        </Button>
      )}
      {anchor && <MenuList label={label} items={items} anchor={anchor} onClose={() => setAnchor(undefined)} />}
    </>
  );
}

/** Menu items for choosing one of a fixed set. */
export function choices<T extends string>(
  options: Record<T, { label: string; detail?: string }>,
  chosen: T,
  choose: (value: T) => unknown,
): MenuItem[] {
  return (Object.keys(options) as T[]).map((value) => ({
    ...options[value],
    checked: value === chosen,
    run: () => choose(value),
  }));
}
