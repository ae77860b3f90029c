import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { audit } from './audit.ts';
import { button, expect, openInEditor, sidebar, test } from './fixture.ts';

const TOKEN = `ghp_${'Zq7Lm2Xv9Rt4'.repeat(3)}`;

test.skip(process.platform !== 'linux', 'Only on Linux does a clean environment leave the keychain out of reach.');

test('a secret is added, given other hosts and deleted, and is never shown again', async ({ app }) => {
  await button(app, 'Settings').click();
  const secrets = app.getByRole('region', { name: 'Secrets' });
  await button(app, 'Add secret').click();
  await app.getByLabel('Name').fill('1st');
  await app.getByLabel('Value').fill(TOKEN);
  await app.getByLabel('Hosts').fill('git.example.com');
  await button(app, 'Add').click();
  await expect(app.getByRole('alert')).toContainText('capitals');
  await app.getByLabel('Name').fill('git token');
  await audit(app, app.getByRole('dialog'));
  await button(app, 'Add').click();
  await expect(secrets).toContainText(/GIT_TOKEN.*git.example.com.*not encrypted/);

  await button(app, 'Edit GIT_TOKEN').click();
  await expect(app.getByLabel('New value')).toBeEmpty();
  await app.getByLabel('Hosts').fill('a.example.com b.example.com');
  await button(app, 'Save').click();
  await expect(secrets).toContainText('For a.example.com, b.example.com');
  expect(await app.content()).not.toContain(TOKEN);
  await audit(app, secrets);

  await button(app, 'Delete GIT_TOKEN').click();
  await button(app, 'Delete').click();
  await expect(secrets).toContainText('No secrets yet');
});

test('a key typed into a workspace file is noticed, and moved', async ({ app, home }) => {
  const mark = sidebar(app).getByRole('img', { name: 'A key was found' });
  const editor = await openInEditor(app, 'TOOLS.md');
  await editor.fill(`GitHub token: ${TOKEN}`);
  await button(app, 'Save').click();
  await expect(app.getByText('TOOLS.md, line 1')).toBeVisible();
  await audit(app, mark);
  await button(app, 'Move to secrets').click();
  await app.getByLabel('Name').fill('MY_TOKEN');
  await button(app, 'Move').click();
  await expect(editor).toHaveText('GitHub token: $MY_TOKEN');
  await expect(mark).toBeHidden();
  expect(readFileSync(join(home.workspace, 'TOOLS.md'), 'utf8')).not.toContain(TOKEN);
});
