import { call } from "../api/client";
import type { DroppedFile } from "../api/shell";
import { mention } from "../composer/mentions";
import { draftOf, editDraft } from "../drafts/drafts";
import { reportFailure } from "../toasts/toasts";

const LARGEST_MIB = 20;

const isImage = (file: File | DroppedFile) => /\.(png|jpe?g|gif|webp)$/i.test(file.name);

/** An image joins the draft, and any other file is named in it. One that is refused does not stop the rest. */
export async function attach(draftId: string, files: Iterable<File | DroppedFile>, takesImages: boolean) {
  for (const file of files) {
    try {
      if (takesImages && isImage(file)) {
        const { id } = await call("images.add", { data: await base64Of(file) });
        editDraft(draftId, { images: [...new Set([...draftOf(draftId).images, id])] });
      } else {
        const { path } =
          "path" in file ? file : await call("files.add", { name: file.name, data: await base64Of(file) });
        editDraft(draftId, { text: `${draftOf(draftId).text.replace(/\S$/, "$& ")}${mention(path)} ` });
      }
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
  return Promise.all(images.map(async (image) => new File([await image.getType("image/png")], "pasted.png")));
}

async function base64Of(file: File | DroppedFile): Promise<string> {
  if ("problem" in file) throw new Error(file.problem);
  if (!(file instanceof File)) return "data" in file ? file.data : "";
  if (file.size > LARGEST_MIB * 2 ** 20) throw new Error(`It is over ${LARGEST_MIB} MiB. Attach a smaller copy.`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
