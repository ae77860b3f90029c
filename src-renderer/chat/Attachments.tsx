import { FileText, ImageOff } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { ChatMessage } from '../../src-main/protocol/shapes.ts';
import { gateway, whenOnline } from '../gateway/connection.ts';
import { Button } from '../ui/Button.tsx';
import { Modal } from '../ui/Modal.tsx';
import { useChat } from './chat.ts';

export function Attachments({ message }: { message: ChatMessage }) {
  const items = message.content.flatMap((block) => {
    if (block.type === 'image') return <StoredImage key={block.index} messageId={message.id} index={block.index} />;
    if (block.type !== 'file') return [];
    return (
      <span key={block.path} className="chip" title={block.path}>
        <FileText />
        <span className="truncate">{block.fileName}</span>
      </span>
    );
  });
  return items.length > 0 && <div className="attachments">{items}</div>;
}

function StoredImage({ messageId, index }: { messageId: string; index: number }) {
  const sessionKey = useChat((chat) => chat.key);
  const [source, setSource] = useState<string | null>();
  const [enlarged, setEnlarged] = useState(false);

  useEffect(
    () =>
      whenOnline(() =>
        gateway.request('chat.image', { sessionKey, messageId, index }).then(
          ({ mimeType, data }) => setSource(`data:${mimeType};base64,${data}`),
          () => setSource(null),
        ),
      ),
    [sessionKey, messageId, index],
  );

  if (!source) {
    return (
      <span className="thumbnail" role="img" aria-label={source === null ? 'Image not available' : 'Loading image'}>
        {source === null && <ImageOff />}
      </span>
    );
  }
  return (
    <>
      <button type="button" className="thumbnail" title="Enlarge" onClick={() => setEnlarged(true)}>
        <img src={source} alt="Attachment" onError={() => setSource(null)} />
      </button>
      {enlarged && (
        <Modal title="Image" className="lightbox" onClose={() => setEnlarged(false)}>
          <img src={source} alt="Attachment at full size" />
          <div className="buttons">
            <Button onClick={() => setEnlarged(false)}>Close</Button>
          </div>
        </Modal>
      )}
    </>
  );
}
