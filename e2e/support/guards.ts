import { Socket } from 'node:net';
import fc from 'fast-check';
import { afterEach, expect, vi } from 'vitest';

fc.configureGlobal({ seed: 2027, numRuns: 200 });

// These tests must not write to the developer's own keychain. The desktop suite uses a real one.
vi.mock('keytar', () => ({
  default: {
    setPassword: vi.fn(() => Promise.reject(new Error('no keychain'))),
    getPassword: vi.fn(),
    deletePassword: vi.fn(),
  },
}));

// No test may reach another computer, or a local model server that the developer happens to run.
const strays = [];
const connect = Socket.prototype.connect;
Socket.prototype.connect = function (...args) {
  const { host = 'localhost', port, path } = [args[0]].flat()[0];
  if (!path && (!['127.0.0.1', 'localhost'].includes(host) || [11434, 1234, 18789].includes(Number(port)))) {
    strays.push(`${host}:${port}`);
    throw new Error(`A test tried to reach ${host}:${port}`);
  }
  return connect.apply(this, args);
};
afterEach(() => expect(strays.splice(0)).toEqual([]));
