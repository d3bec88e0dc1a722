// Unsaved changes to tasks. They lie over the task, and outlast a look at another task or chat.
import { signal } from "@preact/signals";
import type { Run, TaskEdit } from "../../api/generated";
import { without } from "../../state/live";

/** Only a new task can be kept for a team's `member`. */
export type Changes = Omit<TaskEdit, "task"> & { member?: string };

/** By the task's id, or by `newTaskKey`. */
export const edits = signal<ReadonlyMap<string, Changes>>(new Map());

export const newTaskKey = ({ id }: Run) => `new:${id}`;

export function edit(key: string, changes: Changes) {
  edits.value = new Map(edits.value).set(key, { ...edits.value.get(key), ...changes });
}

export const dropEdit = (key: string) => void (edits.value = without(edits.value, key));
