import { button, composer, expect, expectReply, gate, questions, replies, say, sidebar, test } from './fixture.ts';

test('a reply is Markdown, with folded thinking, coloured code, its cost and its context', async ({ app, model }) => {
  await app.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  model.next({
    thinking: 'A loop will do.',
    text: 'Use **this**:\n\n```js\nconst one = 1;\n\nlet two;\n```',
    pieceMs: 5,
  });
  await say(app, 'Some code, please');
  await expectReply(app, 'let two');
  await expect(replies(app).locator('strong')).toHaveText('this');
  await expect(replies(app).locator('.hljs-keyword')).toHaveText(['const', 'let']);
  await expect(app.getByText('A loop will do.')).toBeHidden();
  await button(app, 'Thoughts').click();
  await expect(app.getByText('A loop will do.')).toBeVisible();
  await expect(app.getByRole('meter', { name: 'Context used' })).toHaveAttribute('aria-valuetext', /of 200K tokens/);
  await expect(app.getByTitle('Cost of this chat')).toHaveText(/\$0\.\d\d/);

  // As on a plain-http origin.
  const clipboard = await app.evaluateHandle(() => {
    const real = navigator.clipboard;
    Object.defineProperty(navigator, 'clipboard', { value: undefined });
    return real;
  });
  await button(app, 'Copy code').click();
  expect(await clipboard.evaluate((real) => real.readText())).toBe('const one = 1;\n\nlet two;');
});

test('a reply can be stopped, retried after an error, and its question edited', async ({ app, model }) => {
  model.next({ text: 'Half a thought', hang: true });
  await say(app, 'First wording');
  await expect(replies(app)).toContainText('Half a thought');
  await button(app, 'Stop').click();
  await expectReply(app, 'Stopped');

  model.next({ status: 401, error: 'Key expired' }, 'Second try', 'Third try', 'To the new wording');
  await button(app, 'Retry').click();
  await expect(app.getByRole('article', { name: 'Notice' })).toContainText('Key expired');
  await button(app, 'Retry').click();
  await expectReply(app, 'Second try');
  await button(app, 'Retry').click();
  await expectReply(app, 'Third try');

  await button(app, 'Edit message').click();
  await app.getByLabel('Edited message').fill('New wording');
  await button(app, 'Resend').click();
  await expectReply(app, 'To the new wording');
  await expect(questions(app)).toHaveText([/New wording/]);
  await expect(replies(app)).toHaveCount(1);
});

test('a message sent during a turn waits in view, then steers it', async ({ app, model }) => {
  const { wait, open } = gate();
  model.next({ status: 429, error: 'Slow down', headers: { 'retry-after': '1' } }, { wait, text: 'On it' }, 'Changed');
  await say(app, 'Go');
  await expect(app.getByRole('region', { name: 'Messages' }).getByRole('status')).toContainText(/again|retry/i);
  await expect.poll(() => model.requests.length).toBe(2);
  await say(app, 'Go left');
  await expect(app.getByText('Queued')).toBeVisible();
  open();
  await expectReply(app, 'Changed');
  await expect(app.getByText('Queued')).toBeHidden();
  expect(model.lastText()).toContain('Go left');
});

test('the list follows a growing reply, unless the reader scrolls up', async ({ app, model }) => {
  const { wait, open } = gate();
  const paragraphs = (name: string) => Array.from({ length: 60 }, (_, index) => `${name} ${index}.`).join('\n\n');
  model.next({ text: paragraphs('Early'), pieceMs: 5, calls: [['read', { path: 'SOUL.md' }]] });
  model.next({ wait, text: paragraphs('Late'), pieceMs: 5 });
  await say(app, 'Talk');
  await expect(app.getByText('Working…')).toBeInViewport();
  await expect(app.getByRole('button', { name: /^Read/ })).toBeInViewport();
  await app.mouse.move(700, 300);
  await app.mouse.wheel(0, -600);
  await expect(button(app, 'Latest')).toBeVisible();
  open();
  await expect(button(app, 'Stop')).toBeHidden();
  await expect(app.getByText('Early 40.')).toBeInViewport();
  await button(app, 'Latest').click();
  await expect(replies(app).getByText('Late 59.')).toBeInViewport();
});

test('a chat that is opened in the middle of a reply can be scrolled up', async ({ app, model }) => {
  model.next({ text: 'A line of text.\n\n'.repeat(5000), pieceMs: 15 });
  await say(app, 'Talk');
  await expect.poll(() => replies(app).locator('p').count()).toBeGreaterThan(40);
  await app.reload();
  await expect(replies(app)).toBeVisible();
  await app.getByRole('region', { name: 'Messages' }).hover();
  await app.mouse.wheel(0, -300);
  await expect(button(app, 'Latest')).toBeVisible();
  // Only now does the list stand still: lines that arrive during the first turn of the wheel shorten it.
  await app.mouse.wheel(0, -100_000);
  await expect(questions(app)).toBeInViewport();
  const drawn = await replies(app).locator('p').count();
  await expect.poll(() => replies(app).locator('p').count()).toBeGreaterThan(drawn + 20);
  await expect(questions(app)).toBeInViewport();
});

test('chats are kept apart, searched, renamed, reopened and deleted', async ({ app, model }) => {
  model.next('Limpets graze on algae', 'Paris');
  await say(app, 'About snails');
  await expectReply(app, 'algae');
  await composer(app).fill('Not sent yet');
  await button(app, 'New chat').click();
  await expect(composer(app)).toHaveValue('');
  await say(app, 'Capital of France');
  await expectReply(app, 'Paris');
  await app.reload();
  await expectReply(app, 'Paris');

  await app.getByLabel('Search chats').fill('algae');
  await expect(sidebar(app).getByRole('listitem')).toHaveText([/About snails.*graze on algae/]);
  await app.getByRole('button', { name: /^About snails/ }).click();
  await expect(composer(app)).toHaveValue('Not sent yet');
  await app.getByLabel('Search chats').fill('');

  await button(app, 'Options for About snails').click();
  await app.getByRole('menuitem', { name: 'Rename' }).click();
  await app.getByLabel('Title').fill('Molluscs');
  await app.keyboard.press('Enter');
  await expect(app.getByRole('heading', { level: 1 })).toHaveText('Molluscs');
  await button(app, 'Options for Molluscs').click();
  await app.getByRole('menuitem', { name: 'Delete' }).click();
  await button(app, 'Delete').click();
  await expect(sidebar(app).getByRole('listitem')).toHaveText(['Capital of France']);
  await expect(replies(app)).toHaveCount(0);
});

test('model text stays text', async ({ app, model, home }) => {
  const requested: string[] = [];
  app.on('request', (request) => requested.push(request.url()));
  model.next(
    [
      `<img src="${home.url}/beacon" onerror="document.title='ran'"><script>document.title='ran'</script>`,
      `![chart](${home.url}/beacon.png) ![inline](data:image/png;base64,AAAA)`,
      "[script](javascript:document.title='ran') [file](file:///notes.txt) [near](/readyz) [far](//localhost/x)",
      '[mail](mailto:me@example.invalid) The end.',
    ].join('\n\n'),
  );
  await say(app, 'Summarise that page');
  await expectReply(app, 'The end.');
  await expect(replies(app)).toContainText('<script>');
  await expect(replies(app).locator('img, script')).toHaveCount(0);
  await expect(replies(app).locator('a')).toHaveText(['Image: chart', 'mail']);
  await expect(replies(app).locator('a[target=_blank][rel=noreferrer]')).toHaveCount(2);
  await expect(app).toHaveTitle('Limpet');
  expect(requested.filter((url) => url.includes('beacon'))).toEqual([]);
});

test('at phone width the sidebar is a drawer', async ({ app }) => {
  await app.setViewportSize({ width: 360, height: 700 });
  await say(app, 'Hello');
  await expectReply(app, 'OK');
  await expect(button(app, 'Send')).toBeInViewport({ ratio: 1 });
  await button(app, 'Show sidebar').click();
  await button(app, 'Memory').click();
  await expect(sidebar(app)).toBeHidden();
  await app.getByRole('button', { name: /^SOUL/ }).click();
  await expect(button(app, 'Save')).toBeInViewport({ ratio: 1 });
});
