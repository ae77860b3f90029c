import { parentPort, workerData } from 'node:worker_threads';
import { isPdf, pdfPages } from '../tools/pdf.ts';
import { byteOrderMark, decode } from './decode.ts';

const MAX_CHARS = 2_000_000;
const MAX_HTML_CHARS = 5_000_000;

export interface Job {
  bytes: Uint8Array;
  contentType: string;
  url: string;
  markdown: boolean;
}

/** Each replaces the one before, so there is something to show if the thread must be stopped. */
export interface Draft {
  text: string;
  /** Whether the document goes on past the text. */
  cut: boolean;
}

/** This file, wherever the bundler has put it. */
export const THREAD_FILE = import.meta.url;

async function read({ contentType, url, markdown, ...job }: Job, offer: (draft: Draft) => void): Promise<void> {
  const bytes = Buffer.from(job.bytes.buffer, job.bytes.byteOffset, job.bytes.length);
  const show = (text: string, cut = false) =>
    offer({ text: text.slice(0, MAX_CHARS), cut: cut || text.length > MAX_CHARS });
  if (isPdf(bytes)) {
    let text = '';
    let shown = 0;
    for await (const page of pdfPages(bytes)) {
      text += page;
      if (text.length > MAX_CHARS) break;
      if (text.length < shown * 1.2) continue;
      shown = text.length;
      show(text, true);
    }
    return show(text);
  }
  const type = contentType.split(';')[0]?.trim().toLowerCase() ?? '';
  const hasNulls = bytes.subarray(0, 8192).includes(0) && !byteOrderMark(bytes) && !/utf-16/i.test(contentType);
  if (hasNulls || /^(image|audio|video|font)\/(?!svg)/.test(type))
    throw new Error(
      `It is ${type.slice(0, 100) || 'binary data'}, not a page, a PDF or text. Download it with a command.`,
    );
  const text = decode(bytes, contentType);
  if (!(type ? /html/.test(type) : /^\s*<(!doctype html|html)/i.test(text))) return show(text);
  const { renderPage } = await import('./page.ts');
  for await (const draft of renderPage(text.slice(0, MAX_HTML_CHARS), url, markdown))
    show(draft, text.length > MAX_HTML_CHARS);
}

if (workerData?.reads) {
  void read(workerData.reads, (draft) => parentPort?.postMessage(draft)).then(
    () => parentPort?.postMessage({ done: true }),
    (error: Error) => parentPort?.postMessage({ done: true, error: error.message }),
  );
}
