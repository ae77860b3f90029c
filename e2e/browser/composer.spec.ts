import { LIMITS } from '../../src-main/protocol/limits.ts';
import { button, composer, expect, expectReply, questions, say, test } from './fixture.ts';

test('an Enter that belongs to an input method sends nothing', async ({ app, model }) => {
  await composer(app).click();
  const input = await app.context().newCDPSession(app);
  await input.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
  await input.send('Input.insertText', { text: '日本' });
  await expect(composer(app)).toHaveValue('日本');

  await input.send('Input.imeSetComposition', { text: 'ご', selectionStart: 1, selectionEnd: 1 });
  await composer(app).evaluate((field) => {
    field.blur();
    field.focus();
    field.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, cancelable: true }));
  });
  await expect(composer(app)).toHaveValue('日本ご');
  expect(model.requests).toEqual([]);

  await expect(async () => {
    await composer(app).press('Enter');
    expect(await composer(app).inputValue()).toBe('');
  }).toPass();
  await expect(questions(app)).toHaveText([/日本ご/]);
});

test('commands are suggested, and answered without the model', async ({ app, model }) => {
  await composer(app).fill('/st');
  await expect(app.getByRole('option')).toHaveText([/\/stop/, /\/status/]);
  await composer(app).press('ArrowDown');
  await composer(app).press('Enter');
  await expect(composer(app)).toHaveValue('/status ');
  await composer(app).press('Enter');
  await expect(app.getByRole('article', { name: 'Notice' })).toContainText('mock/mock-1');
  await expect(questions(app)).toHaveCount(0);
  expect(model.requests).toEqual([]);
});

test('the model and the thinking level are chosen in the composer', async ({ app, model }) => {
  await button(app, 'Model: Mock').click();
  await app.getByRole('combobox').fill('sag');
  await expect(app.getByRole('option')).toHaveText([/Sage/]);
  await app.keyboard.press('Enter');
  await app.getByRole('button', { name: /^Thinking/ }).click();
  await app.getByRole('menuitemradio', { name: 'High', exact: true }).click();
  await expect(button(app, 'Thinking: High')).toBeVisible();
  await say(app, 'Hello');
  await expectReply(app, 'OK');
  expect(model.requests[0]).toMatchObject({ model: 'sage', reasoning_effort: 'high' });
});

test('files come by paste, drop or button; big pictures shrink and big files are refused', async ({ app, model }) => {
  await composer(app).evaluate(async (field, tooLarge) => {
    const carrying = (...files: File[]) => {
      const transfer = new DataTransfer();
      for (const file of files) transfer.items.add(file);
      return transfer;
    };
    const canvas = new OffscreenCanvas(4000, 1000);
    canvas.getContext('2d')?.fillRect(0, 0, 2000, 500);
    const picture = new File([await canvas.convertToBlob()], 'wide.png', { type: 'image/png' });
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData: carrying(picture), bubbles: true }));
    const dropped = carrying(new File(['a,b'], 'table.csv'), new File([new Uint8Array(tooLarge)], 'huge.bin'));
    field.dispatchEvent(new DragEvent('drop', { dataTransfer: dropped, bubbles: true }));
  }, LIMITS.attachmentBytes + 1);
  await expect(app.getByRole('alert')).toContainText('“huge.bin” is over 18 MB');

  const chooser = app.waitForEvent('filechooser');
  await button(app, 'Attach files').click();
  await (await chooser).setFiles({ name: 'spare.txt', mimeType: 'text/plain', buffer: Buffer.from('spare') });
  await button(app, 'Remove spare.txt').click();
  await expect(button(app, 'Remove wide.png')).toBeVisible();
  await say(app, 'Look');
  await expectReply(app, 'OK');
  await expect(questions(app).getByAltText('Attachment')).toHaveJSProperty('naturalWidth', 2000);
  await expect(questions(app)).toContainText('table.csv');
  expect(JSON.stringify(model.requests[0])).toContain('data:image/png');
  expect(JSON.stringify(model.requests[0])).not.toContain('spare.txt');
});
