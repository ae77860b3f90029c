import { expect, test } from 'vitest';
import { createClient } from '../protocol/client.ts';
import { type Notice, watchForNotices } from './notices.ts';

function watch(platform: NodeJS.Platform) {
  const client = createClient(() => {});
  const board = new Map<string, Notice>();
  watchForNotices(client, platform, {
    post: (id, notice) => board.set(id, notice),
    withdraw: (id) => board.delete(id),
  });
  const emit = (event: string, payload: unknown) => client.receive({ type: 'event', event, payload });
  const reply = (sessionKey: string, text: string) =>
    emit('chat', { sessionKey, state: 'final', message: { content: [{ type: 'text', text }] } });
  emit('session.changed', { session: { key: 'trip', title: 'Trip' }, listed: true });
  emit('session.changed', { session: { key: 'api', title: 'API' }, listed: false });
  return { emit, reply, notices: () => [...board.values()] };
}

test('tells of the latest ending in a chat, but not of a stop or an API call', () => {
  const { emit, reply, notices } = watch('darwin');
  reply('api', 'Hidden');
  emit('chat', { sessionKey: 'trip', state: 'aborted' });
  expect(notices()).toEqual([]);
  reply('trip', 'Booked\n\n<it>');
  expect(notices()).toEqual([{ sessionKey: 'trip', title: 'Trip', body: 'Booked <it>' }]);
  emit('chat', { sessionKey: 'trip', state: 'error', errorMessage: 'No key' });
  expect(notices()).toEqual([{ sessionKey: 'trip', title: 'Failed: Trip', body: 'No key' }]);
});

test('an approval is withdrawn once it is answered', () => {
  const { emit, notices } = watch('win32');
  emit('exec.approval.requested', { id: '1', request: { sessionKey: 'api', title: 'Run?', command: 'ls' } });
  expect(notices()).toEqual([{ sessionKey: 'api', title: 'Run?', body: 'ls' }]);
  emit('exec.approval.resolved', { id: '1', decision: 'deny' });
  expect(notices()).toEqual([]);
});

test('the text is cut between characters, and is never markup on Linux', () => {
  const { reply, notices } = watch('linux');
  reply('trip', '<img src="x"> & co');
  expect(notices()[0]?.body).toBe('&lt;img src="x"&gt; &amp; co');
  reply('trip', '🐚'.repeat(500));
  expect(notices()[0]?.body).toBe(`${'🐚'.repeat(200)}…`);
});
