import { onTestFinished, vi } from 'vitest';
import { Config } from '../../src-main/config/schema.ts';
import { webTools } from '../../src-main/web/tools.ts';
import { listen } from './home.ts';

/** A loopback server for one test. It records each request, with its body. */
export async function serve(handler) {
  const requests = [];
  const site = await listen(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: (await request.toArray()).join('') });
    handler(request, response);
  });
  onTestFinished(site.close);
  return { ...site, requests };
}

export const servePage = (body, type = 'text/html', status = 200) =>
  serve((_request, response) => response.writeHead(status, { 'content-type': type }).end(body));

/** The web tools, called as the registry calls them, with an owner who permits everything. */
export function openWeb({ search = {}, env = {}, secrets = {} } = {}) {
  const config = { current: Config.parse({ tools: { web: { search } } }) };
  const tools = webTools({ config, env, secret: async (name) => secrets[name] });
  const permit = vi.fn(async (_effect) => {});
  const caller =
    (name) =>
    async (args, context = {}) => {
      const plan = tools.find((tool) => tool.name === name).plan(args);
      const signal = new AbortController().signal;
      const output = await plan.run({ sessionKey: 'main', maxBytes: 50_000, signal, permit, ...context });
      return { ...output, text: output.content[0].text, effect: plan.effect };
    };
  return { permit, fetch: caller('web_fetch'), search: caller('web_search') };
}
