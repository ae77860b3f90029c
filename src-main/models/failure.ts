import { isContextOverflow } from '@earendil-works/pi-ai/utils/overflow';
import { isRetryableAssistantError } from '@earendil-works/pi-ai/utils/retry';
import { providerName } from './known.ts';
import type { AssistantMessage, Model } from './types.ts';

export type FailureKind =
  | 'overflow'
  | 'billing'
  | 'key'
  | 'rate-limit'
  | 'no-such-model'
  | 'unreachable'
  | 'certificate'
  | 'silent'
  | 'passing'
  | 'rejected';

/** Why a model gave no reply. The message is for the owner. */
export class ModelFailure extends Error {
  readonly kind: FailureKind;
  /** The provider's own words. */
  readonly detail: string;
  /** How long the provider asked us to wait. */
  readonly waitMs: number | undefined;

  constructor(kind: FailureKind, message: string, detail = '', waitMs?: number) {
    super(detail ? `${message} (${detail})` : message);
    this.kind = kind;
    this.detail = detail;
    this.waitMs = waitMs;
  }
}

export interface HttpResponse {
  status: number;
  headers: Record<string, string>;
}

/** Sorts by the status and the raw text, before any of it is reworded. */
export function classify(reply: AssistantMessage, response: HttpResponse | undefined, model: Model): ModelFailure {
  const raw = reply.errorMessage ?? '';
  const status =
    response && response.status >= 400 ? response.status : Number(/^\D{0,40}\b([45]\d\d)\b/.exec(raw)?.[1]);
  const who = providerName(model.provider);
  const host = URL.canParse(model.baseUrl) ? new URL(model.baseUrl).host : who;
  const fail = (kind: FailureKind, message: string, waitMs?: number) =>
    new ModelFailure(kind, message, gist(raw), waitMs);

  if (isContextOverflow(reply) || /exceeds the context length|context (size|length) .{0,30}exceeded/i.test(raw)) {
    return fail('overflow', `This is more than ${model.name} can hold.`);
  }
  // Google's and Groq's passing limits mention billing too, but say when to come back.
  const waitMs = requestedWait(response?.headers ?? {}, raw);
  const unpaid =
    /insufficient.(quota|credit|balance|funds)|credit balance|out of credit|billing|payment required|spend(ing)? limit/i;
  if (status === 402 || (unpaid.test(raw) && !(status === 429 && waitMs !== undefined))) {
    return fail('billing', `${who} refused because of billing. Check your plan and credit there.`);
  }
  if (/is not configured|no api key/i.test(raw))
    return new ModelFailure('key', `There is no key for ${who}. Add one in Settings.`);
  if (
    status === 401 ||
    /api.key.(not.valid|invalid)|invalid.(x-)?api.key|oauth refresh|UnrecognizedClient/i.test(raw)
  ) {
    return fail('key', `${who} did not accept your key or sign-in. Connect it again in Settings.`);
  }
  if (status === 403) return fail('rejected', `${who} does not let this account use ${model.name}.`);
  if (status === 429 || /^throttling/i.test(raw)) {
    return fail('rate-limit', `${who} is limiting your requests${waitMs ? ` for ${inWords(waitMs)}` : ''}.`, waitMs);
  }
  if (status === 404)
    return fail('no-such-model', `${who} has no model "${model.id}" at ${host}. Check the model and the address.`);
  if (/CERT|certificate/.test(raw) && !status) {
    return fail(
      'certificate',
      `The certificate of ${host} is not trusted. Behind a company proxy, add its certificate to the system.`,
    );
  }
  if (
    /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|CONNECT_TIMEOUT|ERR_(CONNECTION_(REFUSED|TIMED)|NAME_NOT|INTERNET|ADDRESS|PROXY|TUNNEL)/.test(
      raw,
    )
  ) {
    return fail(
      'unreachable',
      `${who} cannot be reached at ${host}. Check that it is running and that you are online.`,
    );
  }
  if (status >= 500 || status === 408) return fail('passing', `${who} is having trouble.`, waitMs);
  if (!status && (isRetryableAssistantError(reply) || /net::ERR_|JSON/.test(raw)))
    return fail('passing', `The reply from ${who} broke off.`);
  return fail('rejected', `${who} refused the request.`);
}

function requestedWait(headers: Record<string, string>, raw: string): number | undefined {
  const after = headers['retry-after'];
  const waitMs =
    Number(headers['retry-after-ms']) ||
    (after
      ? Number(after) * 1000 || Date.parse(after) - Date.now()
      : Number(/(?:retry|try again) in ([\d.]+)s/i.exec(raw)?.[1]) * 1000);
  return waitMs > 0 ? waitMs : undefined;
}

export function inWords(ms: number): string {
  const seconds = Math.max(1, Math.round(ms / 1000));
  const [count, unit] =
    seconds < 120
      ? [seconds, 'second']
      : seconds < 7200
        ? [Math.round(seconds / 60), 'minute']
        : [Math.round(seconds / 3600), 'hour'];
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}

/** The sentence inside an error body, which some SDKs wrap in JSON twice. */
export function gist(raw: string): string {
  const quoted = /"(?:message|error)"\s*:\s*("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-f]{4})*")/iu.exec(raw)?.[1];
  if (quoted) return gist(JSON.parse(quoted) as string);
  return raw
    .replace(/<style[\s\S]*?<\/style>|<\/?(?:html|head|body|title|h\d|p|center|hr|!doctype)\b[^>]*>/gi, ' ')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, 300);
}
