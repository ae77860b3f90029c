import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { audit } from './audit.ts';
import { button, composer, expect, say, test } from './fixture.ts';

test.use({ contextOptions: { reducedMotion: 'reduce' } });

test('every page passes axe', async ({ app, model, home }) => {
  const code = '```js\n// One\nconst one = f("1", 1);\n```';
  const text = `## Plan\n\n- [x] [Look](${home.url})\n\n| A | B |\n|-|-|\n| 1 | \`2\` |\n\n${code}`;
  model.next({
    thinking: 'Hm',
    text,
    calls: [
      ['read', { path: 'missing' }],
      ['exec', { command: 'uname', elevated: true }],
    ],
  });
  await audit(app, app.getByText('What can I do for you?'));
  await say(app, 'Hello');
  await expect(button(app, 'Deny')).toBeEnabled();
  await composer(app).fill('/');
  await audit(app, app.getByRole('listbox'));
  await composer(app).fill('');
  await button(app, 'Model: Mock').click();
  await audit(app, app.getByRole('option', { name: 'Sage' }));

  for (const view of ['quick', 'approval', 'main']) {
    await app.goto(`${home.url}/?view=${view}`);
    await expect(button(app, 'Deny')).toBeEnabled();
    if (view !== 'main') await audit(app, button(app, 'Deny'));
  }
  await button(app, 'Deny').click();
  await button(app, 'Settings').click();
  await audit(app, app.getByLabel('Time zone'));
  await button(app, 'Activity').click();
  await audit(app, app.getByText('Nothing is waiting'));
  await button(app, 'Skills').click();
  await audit(app, app.getByRole('textbox', { name: 'write-a-skill' }));
  await button(app, 'Memory').click();
  await app.getByRole('button', { name: /^SOUL/ }).click();
  await app.getByRole('textbox', { name: 'SOUL.md' }).fill('# Mine');
  writeFileSync(join(home.workspace, 'SOUL.md'), '# Theirs');
  await audit(app, button(app, 'Keep mine'));
});

test.describe('before the first chat', () => {
  test.use({ hasModel: false });

  test('sign-in and first run pass axe', async ({ page, gateway, home }) => {
    const link = await gateway.start();
    await page.goto(`${home.url}/#token=wrong`);
    await audit(page, page.getByRole('alert'));
    await page.goto(link);
    await audit(page, button(page, 'OpenAI'));
    await button(page, 'OpenAI').click();
    await audit(page, page.getByLabel('API key'));
  });
});
