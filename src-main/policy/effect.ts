/** What a tool call would do, which is all that the policy judges. Paths are real: links are already followed. */
export type Effect =
  | { kind: 'none' }
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string; preview: string }
  | { kind: 'command'; command: string; cwd: string; env: Record<string, string> }
  | { kind: 'other'; summary: string };
