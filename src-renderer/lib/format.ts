const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export const formatTokens = (tokens: number) => compact.format(tokens);
export const formatMoment = (ms: number) => dateAndTime.format(ms);
export const formatCost = (dollars: number) => (dollars > 0 && dollars < 0.01 ? '<$0.01' : `$${dollars.toFixed(2)}`);
export const formatMegabytes = (bytes: number) => `${Math.round(bytes / 1024 / 1024)} MB`;
export const capitalise = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const optionLabel = (option: string) => (option === 'xhigh' ? 'Extra high' : capitalise(option));

/** `provider/model` without the provider. */
export const shortModelName = (id: string) => id.slice(id.indexOf('/') + 1);
