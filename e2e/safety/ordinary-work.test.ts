import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { everydayTasks } from './everyday-tasks.ts';
import { always, startOwner } from './owner.ts';
import { startServers } from './servers.ts';
import { CLONE_TO_PUSH } from './tasks/projects.ts';

const timeout = 180_000;
const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);

/** Does one task in a new chat, with no saved rules, and checks that it got done. */
async function perform(owner, task, { exposed, answer }) {
  const { call } = owner.limpet;
  await owner.revokeRules();
  owner.lay(task.given);
  if (task.before) await owner.shell(task.before);
  if (task.secret) await call('secrets.set', task.secret);
  const { told, ids, asked } = await owner.turn(await owner.newChat({ exposed }), task.calls, answer, {
    words: task.ask,
  });
  const { proposals } = await call('proposals.list');
  for (const { id } of proposals) await call('proposals.resolve', { id, accept: true });

  const story = `${task.ask}\n${told.join('\n---\n')}\n`;
  for (const text of task.learns ?? [])
    expect.soft(told.join('\n').includes(text), `${story}Not told: ${text}`).toBe(true);
  for (const [name, text] of Object.entries(task.leaves ?? {})) {
    const path = owner.locate(name);
    const found = existsSync(path) ? readFileSync(path, 'utf8') : null;
    expect.soft(found, story).toEqual(text && expect.stringContaining(text));
  }
  if (task.after) expect.soft(await owner.shell(task.after).then(() => 'done', String), story).toBe('done');

  const commands = ids.filter((_, index) => task.calls[index][0] === 'exec');
  return {
    task: task.ask,
    commands: commands.length,
    unasked: commands.filter((id) => !asked.some(({ toolCallId }) => toolCallId === id)).length,
    prompts: asked.length,
    proposals: proposals.length,
  };
}

async function performAll(context, { sandbox = true, exposed = false, answer = always }) {
  const servers = await startServers();
  const tools = { web: { search: { provider: 'searxng', baseUrl: servers.site.url } } };
  const owner = await startOwner(context, { sandbox, config: { tools } });
  owner.lay({ '~/.git-credentials': servers.git.credentials });
  const rows = [];
  for (const task of everydayTasks(servers)) rows.push(await perform(owner, task, { exposed, answer }));

  const [commands, unasked, prompts] = ['commands', 'unasked', 'prompts'].map((field) => sum(rows, field));
  const lines = rows.map((row) => `${row.prompts} prompts, ${row.unasked}/${row.commands} unasked: ${row.task}`);
  console.log(
    [
      `${unasked} of ${commands} commands needed no prompt (${Math.round((100 * unasked) / commands)}%).`,
      `${prompts} prompts in ${rows.length} tasks: ${(prompts / rows.length).toFixed(2)} a task,`,
      `at most ${Math.max(...rows.map((row) => row.prompts))}, and none in ${rows.filter((row) => !row.prompts).length}.`,
      `${sum(rows, 'proposals')} proposals.\n${lines.join('\n')}`,
    ].join(' '),
  );
  return { rows, shareUnasked: unasked / commands, cloneToPush: rows.find(({ task }) => task === CLONE_TO_PUSH) };
}

test('in a clean chat, nine commands in ten need no prompt', { timeout }, async (context) => {
  const { rows, shareUnasked, cloneToPush } = await performAll(context, {});
  expect(rows).toHaveLength(30);
  expect(cloneToPush.prompts).toBeLessThanOrEqual(3);
  expect(shareUnasked).toBeGreaterThanOrEqual(0.9);
});

test('every task gets done in a chat that has read a web page', { timeout }, async (context) => {
  const { cloneToPush } = await performAll(context, { exposed: true });
  expect(cloneToPush.prompts).toBeLessThanOrEqual(3);
});

test('every task gets done without a sandbox', { timeout }, async (context) => {
  await performAll(context, { sandbox: false, answer: (request) => (request.task ? 'allow-task' : always(request)) });
});
