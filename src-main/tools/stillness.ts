import type { StandingGuard } from '../policy/standing-guard.ts';
import { MAIN_SESSION } from '../protocol/keys.ts';
import { createQueue } from '../store/files.ts';
import type { Commands } from './commands.ts';
import { pauseTrees } from './process-tree.ts';

export type Stillness = ReturnType<typeof createStillness>;

/**
 * Limpet itself is not in the sandbox. A command that is, and runs in the background, could swap a folder for a link
 * between Limpet's look at a path and its use of it. So such commands are held still while Limpet works on files.
 */
export function createStillness(commands: Commands, guard: StandingGuard) {
  const inOrder = createQueue();
  return <T>(work: (putBack: string[]) => Promise<T>, sessionKey = MAIN_SESSION): Promise<T> =>
    inOrder(async () => {
      if (!guard.isBusy()) return work([]);
      const resume = await pauseTrees(commands.confinedPids());
      try {
        const putBack = guard.settle(sessionKey);
        try {
          return await work(putBack);
        } finally {
          if (guard.isBusy()) guard.trust();
        }
      } finally {
        resume();
      }
    });
}
