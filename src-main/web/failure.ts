import { says, type ToolOutput } from '../tools/tool.ts';

/** An error whose message may hold a server's words, which are outside text like any page. */
export class ServerFailure extends Error {
  readonly source: string;

  constructor(source: string, message: string) {
    super(message);
    this.source = source;
  }
}

export function asResult(error: unknown): ToolOutput {
  if (!(error instanceof ServerFailure)) throw error;
  return { ...says(error.message), isError: true, outside: error.source };
}
