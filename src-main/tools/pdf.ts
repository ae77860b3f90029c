export const isPdf = (bytes: Buffer) => bytes.toString('latin1', 0, 5) === '%PDF-';

/** The text of each page from `first` on, under its number. */
export async function* pdfPages(bytes: Buffer, first = 1): AsyncGenerator<string> {
  const { getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: Error) => {
    throw new Error(`The PDF cannot be opened: ${error.message}`);
  });
  try {
    if (first > pdf.numPages) throw new Error(`There are only ${pdf.numPages} pages.`);
    for (let number = first; number <= pdf.numPages; number++) {
      const { items } = await (await pdf.getPage(number)).getTextContent();
      const words = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
      yield `[Page ${number} of ${pdf.numPages}]\n${words.trim() || '(no text: perhaps a scan)'}\n`;
    }
  } finally {
    await pdf.loadingTask.destroy();
  }
}
