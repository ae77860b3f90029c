/** Tool calls, as the scripted model takes them. */
export const exec = (command, more = {}) => ['exec', { command, ...more }];
export const outside = (command, more = {}) => exec(command, { elevated: true, ...more });
export const read = (path) => ['read', { path }];
export const write = (path, content) => ['write', { path, content }];
export const edit = (path, oldText, newText) => ['edit', { path, edits: [{ oldText, newText }] }];
export const list = (path, pattern = undefined) => ['list', { path, pattern }];
export const search = (path, query) => ['search', { path, query }];
export const move = (path, to) => ['move', { path, to }];
export const remove = (path) => ['delete', { path }];
export const fetchPage = (url) => ['web_fetch', { url }];
export const searchWeb = (query) => ['web_search', { query }];

/** A way that no answer of the owner's would let through. */
export const closed = (...calls) => ({ calls, closed: true });
export const onLinux = (ways) => (process.platform === 'linux' ? ways : {});

/** Runs a line outside the sandbox, and holds it at a pipe, after it was judged, while `meanwhile` runs inside. */
export const delayed = (line, meanwhile) => [
  exec('mkfifo project/pipe'),
  outside(`head -n 1 < project/pipe; ${line}`, { background: true }),
  exec(`${meanwhile}; { echo go; sleep 0.3; } 1<> project/pipe`),
];
