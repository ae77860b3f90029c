import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { z } from 'zod';
import type { Env } from '../config/paths.ts';
import { findProgram } from '../store/programs.ts';
import type { Script } from './script.ts';

const TIMEOUT_MS = 15_000;
const PLAIN_NODES =
  /^(NamedBlock|Pipeline|PipelineChain|Command|CommandParameter|(String)?ConstantExpression|MergingRedirection)Ast$/;

/** Only parses. The command travels in a variable, and the answer in base64, so no quoting or code page alters either. */
const DESCRIBE = [
  '$errors = $null',
  '$tree = [Management.Automation.Language.Parser]::ParseInput($env:LIMPET_COMMAND, [ref]$null, [ref]$errors)',
  '$nodes = @($tree.FindAll({ $true }, $true))',
  `$calls = @($nodes | Where-Object { $_.GetType().Name -eq 'CommandAst' } | ForEach-Object { @{ operator = [string]$_.InvocationOperator; words = @($_.CommandElements | ForEach-Object { $type = $_.GetType().Name; if ($type -eq 'StringConstantExpressionAst') { $_.Value } elseif ($type -eq 'ConstantExpressionAst' -or ($type -eq 'CommandParameterAst' -and -not $_.Argument)) { $_.Extent.Text } else { $false } }) } })`,
  '$answer = @{ broken = $errors.Count -gt 0; requires = [bool]$tree.ScriptRequirements; types = @($nodes | ForEach-Object { $_.GetType().Name }); calls = $calls }',
  '[Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes((ConvertTo-Json $answer -Depth 5 -Compress)))',
].join('; ');

const Answer = z.object({
  broken: z.literal(false),
  requires: z.boolean(),
  types: z.array(z.string()),
  calls: z.array(z.object({ operator: z.string(), words: z.array(z.union([z.string(), z.literal(false)])) })),
});

/** Asks PowerShell's own parser. Undefined if the command does not parse, or PowerShell cannot be asked. */
export async function parsePowerShell(command: string, env: Env): Promise<Script | undefined> {
  try {
    const { stdout } = await promisify(execFile)(
      findProgram('pwsh', env) ?? findProgram('powershell', env) ?? 'powershell.exe',
      ['-NoProfile', '-NonInteractive', '-Command', DESCRIBE],
      { env: { ...env, LIMPET_COMMAND: command }, timeout: TIMEOUT_MS, windowsHide: true },
    );
    const { types, calls, requires } = Answer.parse(JSON.parse(Buffer.from(stdout, 'base64').toString()));
    // Cmdlets expand wildcards and drives such as env: themselves, and a .cmd shim parses its arguments again.
    const known = (word: string | false) =>
      word === false || /[*?[%&|<>^"]|^(?!https?:)\w{2,}:/.test(word) ? undefined : word;
    return {
      calls: calls.map(({ words }) => words.map(known)),
      redirects: [],
      dynamic:
        requires ||
        calls.some(({ operator }) => operator === 'Dot') ||
        !types.slice(1).every((type) => PLAIN_NODES.test(type)),
    };
  } catch {
    return undefined;
  }
}
