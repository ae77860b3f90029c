const MIB = 1024 * 1024;

/** Sizes past which an input is refused at once. The interface checks them before it sends. */
export const LIMITS = {
  /** One WebSocket frame or chat-completions request. */
  payloadBytes: 25 * MIB,
  /** All attachments of one message; as base64 they still fit in a frame. */
  attachmentBytes: 18 * MIB,
  attachments: 20,
  /** A larger image reaches the model as a file, since providers refuse over 5 MiB of base64. */
  imageBytes: 3.75 * MIB,
  /** A file opened in the editor. */
  editorBytes: 2 * MIB,
} as const;
