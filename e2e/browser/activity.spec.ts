import { audit } from './audit.ts';
import { button, expect, expectReply, gate, say, test } from './fixture.ts';

test('spending is shown as it happens: against the limit, by day, by chat and by model', async ({ app, model }) => {
  const { wait, open } = gate();
  model.next({ wait, text: 'Costly' });
  await say(app, 'Plan a trip');
  await button(app, 'Activity').click();
  const spending = app.getByRole('region', { name: 'Spending' });
  await expect(spending).toContainText('$0.00 of $5.00');
  open();
  const cost = await spending.getByRole('row', { name: 'Plan a trip' }).getByRole('cell').last().innerText();
  expect(cost).toMatch(/^\$0\.(0[1-9]|[1-9]\d)$/);
  await expect(spending).toContainText(`${cost} of $5.00`);
  await expect(spending.getByRole('row', { name: 'mock-1' })).toContainText(cost);

  const chart = app.getByRole('slider', { name: 'Spending by day' });
  expect(await chart.getAttribute('aria-valuetext')).toContain(cost);
  await chart.press('ArrowLeft');
  await expect(chart).toHaveAttribute('aria-valuetext', /\$0\.00, 0 tokens$/);

  await button(app, 'Settings').click();
  await app.getByLabel('Daily limit', { exact: true }).fill('0.01');
  await button(app, 'Activity').click();
  await audit(app, app.getByText('The limit is reached'));
});

test('the trail is paged, filtered to what was refused, and says why', async ({ app, model, home }) => {
  const reads = Array.from({ length: 21 }, (_, index) => ['read', { path: `note-${index}.txt` }]);
  model.next({ calls: [['read', { path: home.configPath }], ...reads] }, 'Looked');
  await say(app, 'Look around');
  await expectReply(app, 'Looked');
  await button(app, 'Activity').click();
  const steps = app.getByRole('region', { name: 'What Limpet did' }).getByRole('listitem');
  await expect(steps).toHaveCount(20);
  await expect(steps.first()).toContainText(/note-20.txt.*Allowed/);
  await button(app, 'Older').click();
  await expect(steps).toHaveText([/note-0.txt/, /limpet.json/]);
  await expect(button(app, 'Older')).toBeDisabled();

  await app.getByRole('radio', { name: 'Refused' }).click();
  await expect(steps).toHaveText([/limpet.json.*Refused/]);
  await steps.getByRole('button').click();
  await expect(steps.getByRole('paragraph')).not.toBeEmpty();
  await audit(app, steps.getByText('In “Look around”'));
});
