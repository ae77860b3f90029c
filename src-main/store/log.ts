import { createStream } from 'rotating-file-stream';

export type Log = ReturnType<typeof openLog>;

/** Writes `limpet.log`, and keeps four earlier files of 5 MB each. Chat text is never logged. */
export function openLog(folder: string, redact: (text: string) => string) {
  const file = createStream('limpet.log', { path: folder, size: '5M', rotate: 4, mode: 0o600 });
  // A full disk must not take the assistant down through its log.
  file.on('error', (error) => console.error(`The log cannot be written: ${error.message}`));
  const at = (level: string) => (message: string) => {
    if (file.writable) file.write(`${new Date().toISOString()} ${level} ${redact(message).replace(/\n/g, '\n  ')}\n`);
  };
  return {
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
    close: () => new Promise<void>((resolve) => file.end(resolve)),
  };
}
