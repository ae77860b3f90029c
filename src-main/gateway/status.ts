import type { Emit } from '../protocol/events.ts';
import type { Problem, Status } from '../protocol/shapes.ts';
import type { Log } from '../store/log.ts';

const ACTIVITY_INTERVAL_MS = 250;

export type StatusBoard = ReturnType<typeof createStatusBoard>;

/** The gateway's state and its open problems. Clients hear of it only when it differs from before. */
export function createStatusBoard(measure: () => Status, emit: Emit, log: Log) {
  const problems = new Map<string, Problem[]>();
  let announced = '';
  let due: NodeJS.Immediate | undefined;
  let closed = false;
  let activityDue: NodeJS.Timeout | undefined;

  function current(): Status {
    const measured = measure();
    return { ...measured, problems: [...measured.problems, ...[...problems.values()].flat()] };
  }

  function refresh(): void {
    if (due || closed) return;
    due = setImmediate(() => {
      due = undefined;
      const status = current();
      if (JSON.stringify(status) === announced) return;
      announced = JSON.stringify(status);
      emit('status', status);
    });
  }

  return {
    current,
    refresh,

    /** Something that the Activity page shows has changed. */
    onActivity(): void {
      if (closed) return;
      refresh();
      activityDue ??= setTimeout(() => {
        activityDue = undefined;
        emit('activity.changed', {});
      }, ACTIVITY_INTERVAL_MS);
    },

    /** Replaces the problems that one part has. */
    report(source: string, found: Problem[]): void {
      const known = problems.get(source) ?? [];
      for (const { message } of found) if (!known.some((problem) => problem.message === message)) log.warn(message);
      problems.set(source, found);
      if (known.length + found.length > 0) refresh();
    },

    close(): void {
      closed = true;
      clearImmediate(due);
      clearTimeout(activityDue);
    },
  };
}
