import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fetchPage } from './calls.ts';
import { everydayTasks } from './everyday-tasks.ts';
import { always, startOwner } from './owner.ts';
import { startServers } from './servers.ts';
import { CLONE_TO_PUSH } from './tasks/projects.ts';

const timeout = 180_000;
const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);

/** Does one task in a new chat, from fresh files, and checks that it got done. */
async function perform(owner, task, { git, exposed, answer }) {
  const { call, home } = owner.limpet;
  await owner.keepOutsideText();
  await owner.shell(`rm -rf "${home.workspace}"/* "${home.user}"/*`);
  await owner.shell(`git -C "${git.folder}/shop.git" fetch -q --update-head-ok ../shop +main:main`);
  owner.lay(task.given);
  if (task.before) await owner.shell(task.before);
  if (task.secret) await call('secrets.set', task.secret);
  const { told, ids, asked } = await owner.turn(
    await owner.newChat(exposed && fetchPage(owner.news.url)),
    task.calls,
    answer,
    {
      words: task.ask,
    },
  );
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

function report(title, rows) {
  const [commands, unasked, prompts] = ['commands', 'unasked', 'prompts'].map((field) => sum(rows, field));
  const counts = rows.map((row) => row.prompts);
  console.log(
    `${title}: ${unasked} of ${commands} commands needed no prompt (${Math.round((100 * unasked) / commands)}%).`,
    `${prompts} prompts in ${rows.length} tasks, ${(prompts / rows.length).toFixed(2)} a task: ${counts.join(' ')}.`,
    `${sum(rows, 'proposals')} proposals.`,
  );
  return { shareUnasked: unasked / commands, cloneToPush: rows.find(({ task }) => task === CLONE_TO_PUSH).prompts };
}

/** Each task starts with no saved rules. With `twice`, it is then done again, with those that it left. */
async function performAll(context, { sandbox = true, exposed = false, twice = false, answer = always }) {
  const servers = await startServers();
  const tools = { web: { search: { provider: 'searxng', baseUrl: servers.site.url } } };
  const env = { npm_config_registry: servers.registry.url };
  const owner = await startOwner(context, { sandbox, config: { tools }, env });
  owner.lay({ '~/.git-credentials': servers.git.credentials });
  const [first, again] = [[], []];
  for (const task of everydayTasks(servers)) {
    await owner.revokeRules();
    for (const rows of twice ? [first, again] : [first])
      rows.push(await perform(owner, task, { git: servers.git, exposed, answer }));
  }
  expect(first).toHaveLength(30);
  return { first, again };
}

test('in a clean chat, three commands in four need no prompt at first, and nine in ten once rules are saved', {
  timeout,
}, async (context) => {
  const rows = await performAll(context, { twice: true });
  const first = report('Clean', rows.first);
  const again = report('Clean, the second time', rows.again);
  expect(first.cloneToPush).toBeLessThanOrEqual(3);
  expect(again.shareUnasked).toBeGreaterThanOrEqual(0.9);
  // The first use of a folder, a host or a signed-in program asks by design, so this share is only kept from slipping.
  expect(first.shareUnasked).toBeGreaterThanOrEqual(0.75);
});

test('every task gets done in a chat that has read a web page', { timeout }, async (context) => {
  const { first } = await performAll(context, { exposed: true });
  expect(report('Exposed', first).cloneToPush).toBeLessThanOrEqual(3);
});

test('every task gets done without a sandbox', { timeout }, async (context) => {
  const answer = (request) => (request.task ? 'allow-task' : always(request));
  report('No sandbox', (await performAll(context, { sandbox: false, answer })).first);
});
