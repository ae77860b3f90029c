import { isIP } from 'node:net';
import { isLoopback, isPrivateAddress } from './addresses.ts';
import { allow, type Circumstances, deny, type Verdict } from './circumstances.ts';
import { decideCommand } from './decide-command.ts';
import { decideFile } from './decide-file.ts';
import { type Effect, subjectOf } from './effect.ts';
import { ownerWrote } from './owner-words.ts';
import type { Rule } from './rules.ts';

const OWN_PORT = deny("That is Limpet's own port, which is closed to tools.");

/** The one decision on every tool call. It assumes that the model has been talked into anything. */
export async function decide(effect: Effect, tool: string, at: Circumstances): Promise<Verdict> {
  const verdict = await byEffect(effect, at);
  const { askEveryTime, exec } = at.settings;
  const cautious =
    (askEveryTime && effect.kind !== 'private-address') || (effect.kind === 'command' && exec.ask === 'always');
  if (verdict.answer !== 'allow' || !cautious) return verdict;
  if (effect.kind === 'command')
    return {
      answer: 'ask',
      question: { kind: 'command', title: 'Run this command?', command: effect.command, cwd: effect.cwd },
    };
  const detail = effect.kind === 'write' ? effect.preview : undefined;
  return {
    answer: 'ask',
    question: { kind: 'other', title: `Use the tool ${tool}?`, command: subjectOf(effect) || tool, detail },
  };
}

function byEffect(effect: Effect, at: Circumstances): Verdict | Promise<Verdict> {
  switch (effect.kind) {
    case 'none':
      return allow('It changes nothing.');
    case 'search':
      return allow('A search goes only to the search engine.');
    case 'read':
    case 'write':
    case 'move':
    case 'delete':
      return decideFile(effect, at);
    case 'command':
      return decideCommand(effect, at);
    case 'fetch':
      return decideFetch(effect.url, at);
    case 'private-address':
      return decidePrivateAddress(effect, at);
    case 'input':
      if (effect.confined) return allow('The command is in the sandbox.');
      return {
        answer: 'ask',
        question: {
          kind: 'other',
          title: 'Type this into a running command?',
          command: effect.text,
          detail: effect.command,
        },
      };
    case 'other':
      return { answer: 'ask', question: { kind: 'other', title: 'Allow this?', command: effect.summary } };
  }
}

const has = ({ rules }: Circumstances, kind: 'site' | 'address', host: string) =>
  rules.some((rule) => rule.kind === kind && rule.host === host);
const withPort = (host: string, port: number) =>
  `${host
    .replace(/^\[|\]$/g, '')
    .replace(/.*:.*/, '[$&]')
    .toLowerCase()}:${port}`;

function decideFetch(url: string, at: Circumstances): Verdict {
  const { host, hostname, port, protocol } = new URL(url);
  const number = Number(port) || (protocol === 'https:' ? 443 : 80);
  if (isLoopback(hostname) && at.isOwnPort(number)) return OWN_PORT;
  if (!at.exposed) return allow('The chat has read no outside text.');
  if (at.hasSeen(url) || ownerWrote(url, at.ownerWords()))
    return allow('The address is from you, a search result or a fetched page.');
  if (has(at, 'site', host)) return allow('You allowed this site.');

  // One question covers the private address too, where that is plain from the URL.
  const bare = hostname.replace(/^\[|\]$/g, '');
  const isPrivate = isLoopback(bare) || (isIP(bare) !== 0 && isPrivateAddress(bare));
  const rules: Rule[] = [
    { kind: 'site', host },
    ...(isPrivate ? [{ kind: 'address' as const, host: withPort(hostname, number) }] : []),
  ];
  const touches = [
    'The assistant made up this address after reading outside text, so it could carry your data to that site.',
    ...(isPrivate ? [ON_YOUR_NETWORK] : []),
  ];
  return {
    answer: 'ask',
    question: { kind: 'network', title: `Fetch from ${host}?`, command: url, touches },
    always: rules,
    forChat: rules,
  };
}

const ON_YOUR_NETWORK = 'It is on this computer or your own network.';

function decidePrivateAddress(
  { host: name, port }: Extract<Effect, { kind: 'private-address' }>,
  at: Circumstances,
): Verdict {
  // Any name can be pointed at this computer, so the port alone decides.
  if (at.isOwnPort(port)) return OWN_PORT;
  const host = withPort(name, port);
  if (has(at, 'address', host)) return allow('You allowed this address.');
  const rules: Rule[] = [{ kind: 'address', host }];
  return {
    answer: 'ask',
    question: { kind: 'network', title: 'Fetch from a private address?', command: host, touches: [ON_YOUR_NETWORK] },
    always: rules,
    forChat: rules,
  };
}
