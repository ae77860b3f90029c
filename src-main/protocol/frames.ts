export const PROTOCOL_VERSION = 4;

export type ErrorCode = 'INVALID_REQUEST' | 'FORBIDDEN' | 'UNAVAILABLE';

export interface WireError {
  code: ErrorCode;
  message: string;
  details?: { code: string };
}

export type RequestFrame = { type: 'req'; id: string; method: string; params?: unknown };
export type ResponseFrame =
  { type: 'res'; id: string; ok: true; payload: unknown } | { type: 'res'; id: string; ok: false; error: WireError };
export type EventFrame = { type: 'event'; event: string; payload: unknown; seq?: number };
export type ServerFrame = ResponseFrame | EventFrame;

/** A refusal whose message is written for the person who made the request. */
export class Refusal extends Error {
  readonly code: ErrorCode;
  readonly reason: string | undefined;

  constructor(message: string, code: ErrorCode = 'INVALID_REQUEST', reason?: string) {
    super(message);
    this.code = code;
    this.reason = reason;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
