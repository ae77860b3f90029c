import { button, composer, expect, expectReply, questions, say, test } from './fixture.ts';

test('the link signs in once, and leaves no token in the address', async ({ app, home }) => {
  await expect(composer(app)).toBeFocused();
  expect(app.url()).toBe(`${home.url}/`);
  await app.reload();
  await expect(composer(app)).toBeVisible();
});

test('a missing or wrong token leads to the sign-in screen', async ({ page, gateway, home }) => {
  await gateway.start();
  await page.goto(home.url);
  await expect(page.getByText('limpet dashboard')).toBeVisible();
  await page.goto(`${home.url}/#token=wrong`);
  await expect(page.getByRole('alert')).toContainText('not accepted');
  await page.getByLabel('Token').fill(home.token);
  await button(page, 'Sign in').click();
  await expect(composer(page)).toBeVisible();
});

test('a lost connection is shown, keeps the typed text, and mends itself', async ({ app, gateway }) => {
  await say(app, 'Before');
  await expectReply(app, 'OK');
  await gateway.stop();
  await expect(app.getByText('Reconnecting')).toBeVisible();
  await say(app, 'During');
  await expect(app.getByRole('alert')).toContainText('Not sent');
  await expect(composer(app)).toHaveValue('During');

  await gateway.start();
  await expect(app.getByText('Reconnecting')).toBeHidden();
  await composer(app).press('Enter');
  await expect(questions(app)).toContainText(['Before', 'During']);
});
