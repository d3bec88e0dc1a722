import { ImageOff, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { ImageId } from "../api/generated";
import { IconButton } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { useLoad } from "../components/useLoad";
import styles from "./Images.module.css";

export function Images({ ids, onRemove }: { ids: ImageId[]; onRemove?(id: ImageId): void }) {
  return (
    <div class={styles.images}>
      {ids.map((id, at) => (
        <div key={id} class={styles.image}>
          <Thumbnail id={id} name={`Image ${at + 1}`} />
          {onRemove && (
            <IconButton small look="plain" icon={X} label={`Remove image ${at + 1}`} onClick={() => onRemove(id)} />
          )}
        </div>
      ))}
    </div>
  );
}

function Thumbnail({ id, name }: { id: ImageId; name: string }) {
  const [enlarged, setEnlarged] = useState(false);
  const { value: url, problem } = useLoad(
    () => call("images.get", { id }).then(({ mediaType, data }) => `data:${mediaType};base64,${data}`),
    [id],
  );
  return (
    <>
      <button
        class={styles.thumbnail}
        aria-label={name}
        title={problem?.message}
        disabled={!url}
        onClick={() => setEnlarged(true)}
      >
        {url && <img src={url} alt="" />}
        {problem && <ImageOff class="faint" />}
      </button>
      {enlarged && (
        <Dialog title={name} onClose={() => setEnlarged(false)}>
          <img class={styles.enlarged} src={url} alt={name} />
        </Dialog>
      )}
    </>
  );
}
