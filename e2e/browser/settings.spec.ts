import { readFileSync } from 'node:fs';
import { button, expect, test } from './fixture.ts';

test('a setting is saved, and a wrong value is refused with the reason', async ({ app, home }) => {
  const saved = () => readFileSync(home.configPath, 'utf8');
  await button(app, 'Settings').click();
  const zone = app.getByLabel('Time zone');
  await zone.fill('Mars/Olympus');
  await zone.press('Enter');
  await expect(app.getByRole('alert')).toContainText('expected a time zone');
  await zone.fill('Asia/Tokyo');
  await zone.press('Enter');
  await expect.poll(saved).toContain('Asia/Tokyo');
  await zone.fill('');
  await zone.press('Enter');
  await expect.poll(saved).not.toContain('userTimezone');
  await expect(app.getByRole('alert')).toBeHidden();

  await app.getByRole('button', { name: /^Fallback models/ }).click();
  await app.getByRole('option', { name: 'Sage' }).click();
  await expect.poll(saved).toContain('mock/sage');
  await expect(app.getByRole('region', { name: 'Desktop' })).toBeHidden();
});

test('a mistake in the settings file shows as a banner, and in full in Settings', async ({ app, home }) => {
  home.configure({ approvals: { timeoutSecond: 5 } });
  await button(app, 'Details').click();
  await expect(app.getByRole('heading', { name: 'Settings' })).toBeVisible();
  await expect(app.getByRole('status').filter({ hasText: 'timeoutSecond' })).toContainText('timeoutSeconds');
});
