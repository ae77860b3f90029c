import { button, expect, questions, replies, sidebar, test, writeChat } from './fixture.ts';

const DAY_MS = 86_400_000;

test('5,000 messages open at the end, stay a small page, and reach back to the first', async ({
  page,
  home,
  gateway,
}) => {
  const texts = Array.from({ length: 5000 }, (_, index) => `Message ${index}.${'\n\nMore.'.repeat(index % 3)}`);
  writeChat(home, 'long', texts);
  await page.goto(await gateway.start());
  await button(page, 'Message 0.').click();
  await expect(replies(page).getByText('Message 4999.')).toBeInViewport();

  const list = page.getByRole('region', { name: 'Messages' });
  const first = questions(page).filter({ hasText: 'Message 0.' });
  let mostDrawn = 0;
  await expect(async () => {
    await list.evaluate((element) => element.scrollTo(0, 0));
    mostDrawn = Math.max(mostDrawn, await page.getByRole('article').count());
    expect(await first.isVisible()).toBe(true);
  }).toPass({ intervals: [50] });
  expect(mostDrawn).toBeLessThan(100);

  await button(page, 'Latest').click();
  await expect(replies(page).getByText('Message 4999.')).toBeInViewport();
});

test('chats are grouped by date, and older ones can be reached', async ({ page, home, gateway }) => {
  for (let age = 0; age < 110; age++) writeChat(home, `old${age}`, [`Chat ${age}`, 'OK'], Date.now() - age * DAY_MS);
  await page.goto(await gateway.start());
  await expect(sidebar(page).getByRole('heading')).toContainText(['Today', 'Previous 7 days', 'Previous 30 days']);
  await button(page, 'Show older chats').click();
  await button(page, 'Chat 109').click();
  await expect(questions(page)).toContainText('Chat 109');
});
