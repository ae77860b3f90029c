import type { Client } from '../protocol/client.ts';

export interface Notice {
  sessionKey: string;
  title: string;
  body: string;
}

export interface NoticeBoard {
  /** A notice takes the place of an earlier one with the same id. */
  post(id: string, notice: Notice): void;
  withdraw(id: string): void;
}

const BODY_LENGTH = 200;

/** Decides what the owner is told: a turn that ended in one of their chats, and every approval. */
export function watchForNotices(client: Client, platform: NodeJS.Platform, board: NoticeBoard): void {
  const titles = new Map<string, string>();
  const post = (id: string, sessionKey: string, title: string, text: string) =>
    board.post(id, { sessionKey, title, body: excerpt(text, platform) });

  client.on('session.changed', ({ session, listed }) => {
    if (listed) titles.set(session.key, session.title);
  });
  client.on('session.deleted', ({ sessionKey }) => {
    titles.delete(sessionKey);
    board.withdraw(sessionKey);
  });
  client.on('chat', (run) => {
    const { sessionKey } = run;
    const title = titles.get(sessionKey);
    if (title === undefined) return;
    if (run.state === 'error') post(sessionKey, sessionKey, `Failed: ${title}`, run.errorMessage);
    if (run.state !== 'final') return;
    const reply = run.message.content.map((block) => (block.type === 'text' ? block.text : '')).join(' ');
    post(sessionKey, sessionKey, title, reply.trim() || 'Done.');
  });
  client.on('exec.approval.requested', ({ id, request }) =>
    post(id, request.sessionKey, request.title, request.command),
  );
  client.on('exec.approval.resolved', ({ id }) => board.withdraw(id));
}

function excerpt(text: string, platform: NodeJS.Platform): string {
  const characters = [...text.replace(/\s+/g, ' ').slice(0, 2 * BODY_LENGTH + 1)];
  const short = characters.slice(0, BODY_LENGTH).join('') + (characters.length > BODY_LENGTH ? '…' : '');
  // Linux notification servers read the body as markup, with links and images.
  return platform === 'linux' ? short.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;') : short;
}
