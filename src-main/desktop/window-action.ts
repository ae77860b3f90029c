import { z } from 'zod';
import type { WindowAction } from '../protocol/bridge.ts';

const Destination = z.discriminatedUnion('page', [
  z.object({ page: z.literal('chat'), sessionKey: z.string().min(1).max(512).optional() }),
  z.object({ page: z.enum(['settings', 'activity']) }),
]);

const Action = z.discriminatedUnion('type', [
  z.object({ type: z.literal('show-main'), to: Destination }),
  z.object({ type: z.literal('hide') }),
  z.object({ type: z.literal('fit'), height: z.number().positive() }),
  z.object({ type: z.literal('quit') }),
]);

export const parseWindowAction = (input: unknown): WindowAction | undefined => Action.safeParse(input).data;
