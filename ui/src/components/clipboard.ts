import { reportFailure } from "../toasts/toasts";

/** Resolves to whether it worked. */
export async function copyText(text: string): Promise<boolean | undefined> {
  return navigator.clipboard.writeText(text).then(() => true, reportFailure("Could not copy"));
}
