import { create } from 'zustand';
import { messageOf } from '../../src-main/protocol/frames.ts';

export const useToast = create<{ message: string | undefined }>(() => ({ message: undefined }));

const showToast = (message: string) => useToast.setState({ message });
export const dismissToast = () => useToast.setState({ message: undefined });

/** For an action that has no place of its own to show a failure. Resolves to whether it worked. */
export const attempt = (action: Promise<unknown>): Promise<boolean> =>
  action.then(
    () => true,
    (error) => {
      showToast(messageOf(error));
      return false;
    },
  );
