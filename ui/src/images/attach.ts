import { call } from "../api/client";
import type { DroppedFile } from "../api/shell";
import { draftOf, editDraft } from "../drafts/drafts";
import { reportFailure } from "../toasts/toasts";

const LARGEST_MIB = 20;

/** Stores each image in the engine and adds it to the draft. One that is refused does not stop the rest. */
export async function attach(draftId: string, files: Iterable<File | DroppedFile>) {
  for (const file of files) {
    try {
      const { id } = await call("images.add", { data: await base64Of(file) });
      editDraft(draftId, { images: [...new Set([...draftOf(draftId).images, id])] });
    } catch (error) {
      reportFailure(`Could not attach ${file.name}`)(error);
    }
  }
}

/** WebKitGTK leaves a pasted image out of the paste event, but hands it over when asked. */
export async function pastedImages({ clipboardData }: ClipboardEvent): Promise<File[]> {
  if (clipboardData?.files.length) return [...clipboardData.files];
  if (clipboardData?.getData("text/plain")) return [];
  const images = (await navigator.clipboard.read()).filter(({ types }) => types.includes("image/png"));
  return Promise.all(images.map(async (image) => new File([await image.getType("image/png")], "the pasted image")));
}

async function base64Of(file: File | DroppedFile): Promise<string> {
  if ("problem" in file) throw new Error(file.problem);
  if ("data" in file) return file.data;
  if (file.size > LARGEST_MIB * 2 ** 20) throw new Error(`It is over ${LARGEST_MIB} MiB. Attach a smaller copy.`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
