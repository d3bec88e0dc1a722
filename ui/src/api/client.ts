import { invoke } from "@tauri-apps/api/core";
import type { ApiError, Methods, Problem } from "./generated";

export type Method = keyof Methods;
export type Params<M extends Method> = Methods[M]["params"];
export type Result<M extends Method> = Methods[M]["result"];

/** Rejects with an `ApiError`. */
export function call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
  return invoke("call", { method, params });
}

let lastInOrder: Promise<unknown> = Promise.resolve();

/** The engine runs calls concurrently, so changes that must land as they were made wait for each other here. */
export function callInOrder<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
  const result = lastInOrder.then(() => call(method, params));
  lastInOrder = result.catch(() => {});
  return result;
}

/** Resolves once every `callInOrder` so far has been answered. */
export function orderedCallsSettled(): Promise<unknown> {
  return lastInOrder;
}

export function asApiError(error: unknown): ApiError {
  if (error instanceof Error) return { code: "runtime_error", message: error.message };
  return typeof error === "object" && error ? (error as ApiError) : { code: "runtime_error", message: String(error) };
}

export function asProblem(error: unknown): Problem {
  const { message, data } = asApiError(error);
  return { message, nextSteps: data?.nextSteps ?? [] };
}
