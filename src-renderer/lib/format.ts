const OPTION_LABELS: Record<string, string> = { xhigh: 'Extra high', searxng: 'SearXNG', duckduckgo: 'DuckDuckGo' };

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const dayAndMonth = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'short' });

export const formatTokens = (tokens: number) => compact.format(tokens);
export const formatMoment = (ms: number) => dateAndTime.format(ms);
export const formatDay = (date: Date) => dayAndMonth.format(date);
export const countOf = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;
export const formatCost = (dollars: number) => (dollars > 0 && dollars < 0.01 ? '<$0.01' : `$${dollars.toFixed(2)}`);
export const formatMegabytes = (bytes: number) => `${Math.round(bytes / 1024 / 1024)} MB`;
export const capitalise = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const optionLabel = (option: string) => OPTION_LABELS[option] ?? capitalise(option);

/** `provider/model` without the provider. */
export const shortModelName = (id: string) => id.slice(id.indexOf('/') + 1);

/** The time if it was today, and otherwise the day. */
export function formatRecent(ms: number): string {
  const date = new Date(ms);
  return date.toDateString() === new Date().toDateString() ? timeOfDay.format(date) : formatDay(date);
}

export function splitPath(path: string): { folder: string; name: string } {
  const cut = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\'));
  return { folder: path.slice(0, Math.max(0, cut)), name: path.slice(cut + 1) };
}
