import type { ComponentProps } from "react";

type FileInputProps = ComponentProps<"input"> & { onFiles: (files: File[]) => void };

/** The browser's file chooser. It forgets its choice, so that the same file can be chosen again. */
export function FileInput({ onFiles, ...rest }: FileInputProps) {
  return (
    <input
      type="file"
      className="visually-hidden"
      title=""
      onChange={({ target }) => {
        if (target.files?.length) onFiles([...target.files]);
        target.value = "";
      }}
      {...rest}
    />
  );
}
