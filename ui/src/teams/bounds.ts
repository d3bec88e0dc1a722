import type { Team } from "../api/generated";
import { duration } from "../runs/spending";
import { leads } from "./membership";

export interface Reading {
  name: string;
  used: number;
  most: number;
  text: string;
  meaning: string;
  /** Only a bound that ends the team warns as it fills. */
  tone?: "warning" | "error";
}

const NEARLY = 0.8;

const figure = (amount: number) => amount.toLocaleString("en");

function reading(name: string, used: number, most: number, meaning: string, write = figure): Reading {
  return { name, used, most, meaning, text: `${write(used)} / ${write(most)}` };
}

function ending(bound: Reading): Reading {
  const share = bound.used / bound.most;
  const meaning = `${bound.meaning}. The team winds down at the bound`;
  return { ...bound, meaning, tone: share >= 1 ? "error" : share >= NEARLY ? "warning" : undefined };
}

/** How much of each of its five bounds a team uses. */
export function readBounds({ bounds, members, messages }: Team, elapsedMs: number): Reading[] {
  const working = members.filter((member) => member.status === "running" && !leads(member)).length;
  const [busiest] = members.toSorted((a, b) => b.turns - a.turns);
  const whose = busiest?.turns ? `, ${busiest.name}` : "";
  return [
    reading("Members", members.length, bounds.maxMembers, "With the lead"),
    reading("At once", working, bounds.maxParallelMembers, "Members in a turn, beside the lead. The others wait"),
    ending(reading("Messages", messages, bounds.maxMessagesPerRun, "Sent to members. One to everyone counts once")),
    ending(reading("Turns", busiest?.turns ?? 0, bounds.maxMemberTurns, `Of the busiest member${whose}`)),
    ending(reading("Time", elapsedMs, bounds.maxWallClockMinutes * 60_000, "Spent running", duration)),
  ];
}
