import { Paperclip } from 'lucide-react';
import { type DragEvent, type ReactNode, useState } from 'react';
import { attach } from './unsent.ts';

export function DropZone({ chatKey, children }: { chatKey: string; children: ReactNode }) {
  const [over, setOver] = useState(false);

  function drop(event: DragEvent) {
    setOver(false);
    if (event.dataTransfer.files.length > 0) void attach(chatKey, [...event.dataTransfer.files]);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the composer's Attach button does the same by keyboard
    <div
      className="chat"
      onDragOver={(event) => setOver(event.dataTransfer.types.includes('Files'))}
      onDragLeave={(event) => event.currentTarget.contains(event.relatedTarget as Node | null) || setOver(false)}
      onDrop={drop}
    >
      {children}
      {over && (
        <div className="drop-hint">
          <Paperclip /> Drop to attach
        </div>
      )}
    </div>
  );
}
