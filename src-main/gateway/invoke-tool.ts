import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import { textOf } from '../models/types.ts';
import { fullKey } from '../protocol/keys.ts';
import { HttpError, hangUpOf, readJson, sendJson } from './http.ts';
import type { Parts } from './parts.ts';

const MAX_BYTES = 2 * 1024 * 1024;

const Body = z.object({
  tool: z.string().min(1).max(200),
  action: z.string().optional(),
  args: z.record(z.string(), z.unknown()).default({}),
  sessionKey: z.string().min(1).max(512).default('main'),
});

/** `POST /tools/invoke`: one tool call with no model, through the same policy. */
export async function invokeTool(
  { tools, sessions, ready }: Parts,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const signal = hangUpOf(response);
  const { tool, action, args, sessionKey } = await readJson(request, MAX_BYTES, Body);
  await ready;
  const context = {
    ...sessions.chats.identify(fullKey(sessionKey)),
    turnId: randomUUID(),
    signal,
    maxBytes: MAX_BYTES,
  };
  const { failure, content, details, isError } = await tools.invoke(
    tool,
    { ...(action && { action }), ...args },
    context,
  );
  if (failure === 'error') throw new HttpError(400, 'tool_error', textOf(content));
  if (failure) throw new HttpError(404, 'not_found', textOf(content));
  sendJson(response, 200, { ok: true, result: { content, details, isError: isError || undefined } });
}
