import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

interface Chooser {
  /** The button's text, and the hidden input's label. */
  label: string;
  onFiles: (files: [File, ...File[]]) => void;
  accept?: string;
  multiple?: boolean;
  primary?: boolean;
  disabled?: boolean;
}

function deliver(list: FileList | null | undefined, { onFiles, disabled }: Chooser) {
  const [first, ...rest] = list ?? [];
  if (first && !disabled) onFiles([first, ...rest]);
}

export function FileButton(props: Chooser) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button
        type="button"
        class={props.primary ? "primary" : undefined}
        disabled={props.disabled}
        onClick={() => input.current?.click()}
      >
        {props.label}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        aria-label={props.label}
        accept={props.accept}
        multiple={props.multiple}
        onChange={({ currentTarget }) => {
          deliver(currentTarget.files, props);
          currentTarget.value = "";
        }}
      />
    </>
  );
}

export function DropZone({ children, ...chooser }: Chooser & { children: ComponentChildren }) {
  const [over, setOver] = useState(false);
  return (
    <div
      class={over ? "drop-zone over" : "drop-zone"}
      onDragOver={() => setOver(true)}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        setOver(false);
        deliver(event.dataTransfer?.files, chooser);
      }}
    >
      {children}
      <FileButton primary {...chooser} />
    </div>
  );
}

/** Hands a file to the browser's downloads. */
export function download(name: string, content: BlobPart | BlobPart[]): void {
  const link = document.createElement("a");
  link.download = name;
  const parts = Array.isArray(content) ? content : [content];
  link.href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  link.click();
  // The download holds the blob from the click on, but some browsers start it a moment later.
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}
