export interface Credential {
  value: string;
  /** From 1. */
  line: number;
  /** Where the value starts in the text. */
  index: number;
  suggestedName: string;
}

type Match = Omit<Credential, 'line'>;

// Every pattern here starts only at the start of a word and repeats within bounds, which keeps the search linear.
const KEY_SHAPES = Object.entries({
  ANTHROPIC_API_KEY: /sk-ant-[\w-]{20,300}/,
  OPENROUTER_API_KEY: /sk-or-v1-[0-9a-f]{32,128}/,
  OPENAI_API_KEY: /sk-(?:(?:proj|svcacct|admin)-[\w-]{20,300}|[A-Za-z0-9]{32,100})/,
  GITHUB_TOKEN: /gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{40,255}/,
  GITLAB_TOKEN: /glpat-[\w-]{20,300}(?:\.\w{2}\.\w{9})?/,
  SLACK_TOKEN: /(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{18,250}/,
  AWS_ACCESS_KEY_ID: /(?:AKIA|ASIA)[A-Z0-9]{16}/,
  GOOGLE_API_KEY: /AIza[\w-]{35}/,
  STRIPE_SECRET_KEY: /[sr]k_(?:live|test)_[A-Za-z0-9]{20,250}/,
  NPM_TOKEN: /npm_[A-Za-z0-9]{36}/,
  PYPI_TOKEN: /pypi-AgE[\w-]{50,1000}/,
  HF_TOKEN: /hf_[A-Za-z0-9]{34,40}/,
  GROQ_API_KEY: /gsk_[A-Za-z0-9]{48,60}/,
  NOTION_TOKEN: /ntn_[A-Za-z0-9]{40,50}/,
  SENDGRID_API_KEY: /SG\.[\w-]{22}\.[\w-]{43}/,
  TELEGRAM_BOT_TOKEN: /\d{8,10}:AA[\w-]{33}/,
  ACCESS_TOKEN: /eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}/,
}).map(([name, shape]) => ({ name, pattern: new RegExp(`(?<![\\w-])(?:${shape.source})(?![\\w-])`, 'g') }));

const PRIVATE_KEY = /-----BEGIN ([A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?)-----(?:[^-]|-(?!----)){60,16000}-----END \1-----/g;
const URL_PASSWORD = /(?<![\w+.-])([a-z][a-z0-9+]{1,20}):\/\/([^\s:/@]{0,100}):([^\s/@]{3,256})@(?=[\w[])/dgi;
/** `label: value` or `LABEL=value`, with the quotes, bold and backticks that notes put around either. */
const LABELLED =
  /(?<![\w-])([\w-]{0,40}(?:password|passwd|passphrase|secret|token|api[ _-]?key|(?:access|secret|private)[ _-]key|authorization))["'`*]{0,3}[ \t]{0,8}[:=]\*{0,2}[ \t]{0,8}(?:["'`]?(?:Bearer|Basic) ([\w.~+/=-]{8,4096})|"([^"\n]{6,4096})"|'([^'\n]{6,4096})'|`([^`\n]{6,4096})`|([^\s"'`]{6,4096}))/dgi;

const REFERENCE = /^(\$[{(]?[A-Za-z_]\w*([})].*)?$|\$[{(]|%\w+%$|[<[{])/;
const PLACEHOLDER =
  /x{4}|\*{3}|\.{3}|…|•|example|placeholder|redacted|change[_-]?me|(^|[_-])your[_-]|[_-]here$|^(my|the|your)?[_-]?(pass|password|passwd|pwd|secret|token)$/i;
const HASH = /^(\$(2[aby]|argon2\w{0,2}|[156y])\$|(sha\d{1,3}|md5)[:-])/;
/** A path, an address, or code that fetches the value. */
const POINTER =
  /^([~.]{0,2}\/[\w.-]+\/|~\/|\w:\\|\w+:\/\/|[A-Za-z_][\w.]*[([]|[A-Z]+(_[A-Z0-9]+)+$|[A-Za-z_]+(\.[A-Za-z_]+)+$)/;

const isStandIn = (value: string) => REFERENCE.test(value) || PLACEHOLDER.test(value) || HASH.test(value);

/** Words have neither digits nor symbols inside, and a date or a count has no letters. */
function looksSecret(value: string): boolean {
  if (isStandIn(value) || POINTER.test(value) || /\s/.test(value) || !/[a-z]/i.test(value)) return false;
  if (/^1password\W?$/i.test(value)) return false;
  return /\d|[!@#$%^&*+=]/.test(value) || (value.length >= 16 && /[a-z][A-Z].*[a-z][A-Z]/.test(value.slice(0, 100)));
}

const asName = (label: string) =>
  label
    .replace(/([a-z])([A-Z][a-z])/g, '$1_$2')
    .toUpperCase()
    .replace(/[^A-Z0-9]+/g, '_')
    .replace(/^[^A-Z]+/, '');

function* byShape(text: string): Generator<Match> {
  for (const { 0: value, index } of text.matchAll(PRIVATE_KEY))
    if (/[A-Za-z0-9+/]{40}/.test(value)) yield { value, index, suggestedName: 'PRIVATE_KEY' };
  for (const { name, pattern } of KEY_SHAPES) {
    for (const { 0: value, index } of text.matchAll(pattern))
      if (!/x{6}|0{12}|example|your[_-]/i.test(value)) yield { value, index, suggestedName: name };
  }
  for (const { 1: scheme = '', 2: user, 3: value = '', indices } of text.matchAll(URL_PASSWORD)) {
    if (value === user || isStandIn(value)) continue;
    const suggestedName = /^https?$/i.test(scheme) ? 'SITE_PASSWORD' : asName(`${scheme} password`);
    yield { value, index: indices?.[3]?.[0] ?? 0, suggestedName };
  }
}

function* byLabel(text: string): Generator<Match> {
  for (const match of text.matchAll(LABELLED)) {
    const group = match.findLastIndex((part) => part !== undefined);
    const isBare = group === match.length - 1;
    const value = (match[group] ?? '').replace(isBare ? /[.,;)]$/ : /^$/, '');
    const suggestedName = asName(match[1] ?? '').replace(/^AUTHORIZATION$/, 'API_TOKEN');
    if (looksSecret(value)) yield { value, index: match.indices?.[group]?.[0] ?? 0, suggestedName };
  }
}

/** What looks like a key or password, in order. `labelled` adds whatever follows a label such as `password:`. */
export function findCredentials(text: string, { labelled = false } = {}): Credential[] {
  const matches = [...byShape(text), ...(labelled ? byLabel(text) : [])].sort((a, b) => a.index - b.index);
  const found: Credential[] = [];
  let end = 0;
  let line = 1;
  let newline = text.indexOf('\n');
  for (const match of matches) {
    if (match.index < end) continue;
    end = match.index + match.value.length;
    for (; newline >= 0 && newline < match.index; line++) newline = text.indexOf('\n', newline + 1);
    found.push({ ...match, line });
  }
  return found;
}
