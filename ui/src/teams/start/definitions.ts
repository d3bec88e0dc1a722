import type { Definition } from "../../api/generated";

export const canStart = ({ problem, untrusted }: Definition) => !problem && !untrusted;

export const originOf = ({ scope, path }: Definition) =>
  scope === "project" ? "This project’s" : path ? "Yours" : "Built in";

const ORIGINS = ["This project’s", "Yours", "Built in"];

/** The nearest first. */
export const inMenuOrder = (definitions: Definition[]) =>
  definitions.toSorted((a, b) => ORIGINS.indexOf(originOf(a)) - ORIGINS.indexOf(originOf(b)));

/** The one that the user chose, if this project has it, or else the nearest that can start. */
export function chosenOf(definitions: Definition[], name?: string): Definition | undefined {
  const ordered = inMenuOrder(definitions);
  return ordered.find((each) => each.name === name) ?? ordered.find(canStart) ?? ordered[0];
}
