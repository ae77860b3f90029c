import type { IncomingMessage, ServerResponse } from 'node:http';
import type { z } from 'zod';
import { describeIssues } from './hub.ts';

export class HttpError extends Error {
  readonly status: number;
  readonly type: string;

  constructor(status: number, type: string, message: string) {
    super(message);
    this.status = status;
    this.type = type;
  }
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  // OpenAI's SDKs would otherwise send a failed message again, and it would stand in the chat three times.
  response.writeHead(status, {
    'content-type': 'application/json',
    'cache-control': 'no-store',
    'x-should-retry': 'false',
  });
  response.end(JSON.stringify(body));
}

export async function readJson<T>(request: IncomingMessage, maxBytes: number, shape: z.ZodType<T>): Promise<T> {
  const tooLarge = () =>
    new HttpError(413, 'invalid_request_error', `The request is over ${maxBytes / 1024 / 1024} MB.`);
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
  } catch {
    throw new HttpError(400, 'invalid_request_error', 'The body is not JSON.');
  }
  const parsed = shape.safeParse(body);
  if (!parsed.success) throw new HttpError(400, 'invalid_request_error', describeIssues(parsed.error));
  return parsed.data;
}

/** Aborts when the caller hangs up before it has its answer. */
export function hangUpOf(response: ServerResponse): AbortSignal {
  const hangUp = new AbortController();
  response.once('close', () => response.writableEnded || hangUp.abort());
  return hangUp.signal;
}
