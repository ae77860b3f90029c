/** What outlives the page. Storage may be full or switched off, and the interface works without it. */
export function recall<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(`limpet:${key}`) ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(key: string, value: unknown): void {
  try {
    localStorage.removeItem(`limpet:${key}`);
    if (value !== undefined) localStorage.setItem(`limpet:${key}`, JSON.stringify(value));
  } catch {
    // See above.
  }
}
