/** From the top down. A folder may import only from the layers after its own. */
const LAYERS = [
  ['desktop', 'cli'],
  ['gateway'],
  ['sessions'],
  ['agent'],
  ['skills', 'web'],
  ['tools'],
  ['policy'],
  ['models', 'workspace', 'undo'],
  ['secrets', 'spend'],
  ['config'],
  ['store'],
  ['protocol'],
];

const inMain = (folders) => `^src-main/(${folders.join('|')})/`;
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    ...LAYERS.flatMap((layer, depth) =>
      layer.map((folder) =>
        forbid(
          'imports-point-down',
          { path: inMain([folder]) },
          { path: inMain(LAYERS.slice(0, depth + 1).flat()), pathNot: inMain([folder]) },
        ),
      ),
    ),
    forbid('every-folder-has-a-layer', {}, { path: '^src-main/', pathNot: inMain(LAYERS.flat()) }),
    forbid('no-cycles', { path: '^src-' }, { circular: true }),
    forbid(
      'windows-know-only-the-protocol',
      { path: '^src-(renderer|preload)/' },
      { path: '^src-main/', pathNot: inMain(['protocol']) },
    ),
    forbid('main-imports-no-interface', { path: '^src-main/' }, { path: '^(src-renderer|src-preload|e2e)/' }),
    forbid(
      'electron-only-in-desktop',
      { pathNot: '^src-(main/desktop|preload)/' },
      { path: '(^|node_modules/)electron(/|$)' },
    ),
    forbid('pi-only-in-agent-and-models', { pathNot: inMain(['agent', 'models']) }, { path: '@earendil-works/' }),
  ],
  options: {
    exclude: '\\.test\\.ts$',
    doNotFollow: 'node_modules',
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
