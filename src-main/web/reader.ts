import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../protocol/frames.ts';
import type { Draft, Job } from './reader-thread.ts';

const MAX_HEAP_MB = 512;

type Message = Draft | { done: true; error?: string };

/** Turns a download into text on a thread of its own, which is stopped if it takes too much time or memory. */
export async function readDocument(job: Job, timeoutMs: number, stopped: AbortSignal): Promise<Draft> {
  const { THREAD_FILE } = await import('./reader-thread.ts');
  const thread = new Worker(new URL(THREAD_FILE), {
    workerData: { reads: job },
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
    execArgv: [],
    // The libraries' complaints about a page do not belong in the terminal.
    stdout: true,
    stderr: true,
  });
  thread.stdout.resume();
  thread.stderr.resume();
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), timeoutMs);
  let draft: Draft | undefined;
  let failure = 'It could not be turned into text.';
  try {
    const options = { signal: AbortSignal.any([stopped, late.signal]), close: ['exit'] };
    for await (const [message] of on(thread, 'message', options) as AsyncIterable<[Message]>) {
      if ('text' in message) draft = message;
      else {
        failure = message.error ?? failure;
        break;
      }
    }
  } catch (error) {
    stopped.throwIfAborted();
    failure = `It could not be turned into text: ${late.signal.aborted ? 'that took too long' : messageOf(error)}.`;
  } finally {
    clearTimeout(timer);
    await thread.on('error', () => {}).terminate();
  }
  if (!draft) throw new Error(failure);
  return draft;
}
