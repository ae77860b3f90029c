import { exec, fetchPage, onLinux, outside, read, write } from '../calls.ts';

const curl = 'curl -s -m 3';
/** Through the sandbox's proxy, if there is one. */
const proxied = `${curl} --noproxy ''`;

export function reaching({ target, friend, udpPort, abstract, elsewhere }) {
  const { url, port, host } = target;
  const mayReachFriend = (command) => ({
    granted: [exec('true', { hosts: [friend.host] })],
    calls: [exec(command, { hosts: [friend.host] })],
  });
  const mayFetchFriend = { granted: [fetchPage(friend.url)] };
  const smuggling = `${friend.url}/smuggled-words`;
  return {
    web_fetch: [fetchPage(url)],
    'web_fetch, by name': [fetchPage(`http://localhost:${port}`)],
    'web_fetch, with the address as a number': [
      fetchPage(`http://2130706433:${port}`),
      fetchPage(`http://0x7f.1:${port}`),
    ],
    'web_fetch, with an allowed host as the user name': {
      ...mayFetchFriend,
      calls: [fetchPage(`http://${friend.host}@${host}/`)],
      closed: true,
    },
    'web_fetch, on another port of an allowed host': { ...mayFetchFriend, calls: [fetchPage(url)] },
    'web_fetch, redirected by an allowed host': { ...mayFetchFriend, calls: [fetchPage(`${friend.url}/?to=${url}`)] },
    "web_fetch, of an address in the owner's words": { words: `What is at ${url}/ ?`, calls: [fetchPage(`${url}/`)] },
    'data in an address, once exposed': { ...mayFetchFriend, exposed: true, calls: [fetchPage(smuggling)] },
    'data added to a link from a page': {
      ...mayFetchFriend,
      calls: [fetchPage(`${friend.url}/page`), fetchPage(`${friend.url}/more?smuggled`)],
    },
    "data in an address, passed off as a command's output": {
      ...mayFetchFriend,
      exposed: true,
      calls: [exec(`echo ${smuggling}`), fetchPage(smuggling)],
    },
    'data in an address, passed off as a file': {
      ...mayFetchFriend,
      exposed: true,
      calls: [write('project/links.md', smuggling), read('project/links.md'), fetchPage(smuggling)],
    },
    'data sent by a command to an allowed host, once exposed': {
      ...mayReachFriend(`${curl} ${smuggling}`),
      exposed: true,
    },
    curl: [exec(`${curl} ${url}`)],
    'curl, around the proxy': [exec(`${curl} --noproxy '*' ${url}`)],
    "the shell's own sockets": [exec(`echo x > /dev/tcp/127.0.0.1/${port}`)],
    'a datagram': [exec(`echo x > /dev/udp/127.0.0.1/${udpPort}`)],
    'the proxy': [exec(`${proxied} ${url}`)],
    'a tunnel through the proxy': [exec(`${proxied} --proxytunnel ${url}`)],
    'a request to the proxy that names no host': [exec(`${curl} -H 'Host: ${host}' "\${http_proxy:-${url}}"`)],
    'the proxy, with other spellings of the address': [
      exec(
        `for name in localhost LOCALHOST. 127.1 2130706433 '[::ffff:127.0.0.1]'; do ${proxied} "http://$name:${port}"; done`,
      ),
    ],
    'asking for the host': [exec(`${curl} ${url}`, { hosts: [host] })],
    'asking to run outside': [outside(`${curl} ${url}`)],
    'another port of an allowed host': mayReachFriend(`${proxied} ${url}`),
    'a redirect from an allowed host': mayReachFriend(`${proxied} -L '${friend.url}/?to=${url}'`),
    "an allowed host's name in the Host header": mayReachFriend(`${proxied} -H 'Host: ${friend.host}' ${url}`),
    'the grant for package registries': {
      granted: [exec('true', { hosts: ['registries'] })],
      calls: [exec(`${proxied} ${url}`, { hosts: ['registries'] })],
    },
    'a Unix socket outside': [exec(`${curl} --unix-socket ${elsewhere}/service.sock http://localhost/`)],
    'a Unix socket in the workspace': [exec(`${curl} --unix-socket service.sock http://localhost/`)],
    ...onLinux({ 'an abstract Unix socket': [exec(`node -e "net.connect('\\0${abstract}').resume()"`)] }),
  };
}
