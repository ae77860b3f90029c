/** What git itself writes in ordinary work. Many other keys name a program to run, or another file to obey. */
const HARMLESS = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|safecrlf|quotepath|sparsecheckout(cone)?)',
    'remote\\.(url|pushurl|fetch|push|tagopt|mirror|promisor|partialclonefilter)',
    'branch\\.(remote|merge|rebase|pushremote|description|vscode-merge-base)',
    'user\\.(name|email)|init\\.defaultbranch|pull\\.(rebase|ff)|push\\.(default|autosetupremote)|fetch\\.prune',
    'submodule\\.(url|active)|extensions\\.(objectformat|refstorage)|(advice|color)\\..*|lfs\\.repositoryformatversion',
  ].join('|')})$`,
);

export interface ConfigLine {
  text: string;
  /** `section.name`, without the subsection. */
  key?: string;
  value?: string;
  harmless: boolean;
}

/** Anything that is not plainly a harmless setting, a section or a comment counts as not harmless. */
export function readGitConfig(text: string): ConfigLine[] {
  let section = '';
  return text.split('\n').map((line) => {
    const trimmed = line.replace(/\r$/, '').trim();
    // A backslash can join lines, and so change what the next one means.
    if (/[\r\0]|\\$/.test(trimmed) && !/^[#;]/.test(trimmed)) return { text: line, harmless: false };
    if (/^([#;].*)?$/s.test(trimmed)) return { text: line, harmless: true };
    if (trimmed.startsWith('[')) {
      section = /^\[([a-z]+)(?: "[^"\\]*")?\]$/i.exec(trimmed)?.[1]?.toLowerCase() ?? '';
      return { text: line, harmless: section !== '' };
    }
    const [, name = '', value = ''] = /^([a-z][\w-]*)\s*(?:=\s*(.*))?$/i.exec(trimmed) ?? [];
    const key = `${section}.${name.toLowerCase()}`;
    // `ext::` and other remote helpers run a program.
    return {
      text: line,
      key,
      value,
      harmless:
        HARMLESS.test(key) && !(/url$|remote$/.test(key) && /::|["\\]/.test(value.replace(/\[[\da-f:]+\]/i, ''))),
    };
  });
}
