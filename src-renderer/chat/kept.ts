import { create } from 'zustand';

const useValues = create<Record<string, unknown>>(() => ({}));

/** State for a row of the list, which is unmounted whenever it scrolls out of view. */
export function useKept<T>(key: string) {
  const value = useValues((values) => values[key] as T | undefined);
  return [value, (next: T | undefined) => useValues.setState({ [key]: next })] as const;
}

/** Open or folded as `automatic` says, until the reader chooses. */
export function useFold(key: string, automatic: boolean) {
  const [chosen, choose] = useKept<boolean>(`fold:${key}`);
  const open = chosen ?? automatic;
  return [open, () => choose(!open)] as const;
}
