appId: app.limpet.desktop
productName: Limpet
directories:
  output: dist
  buildResources: resources
icon: resources/icon.png

# The native modules are Node-API builds, which Electron loads as they are.
npmRebuild: false

# Everything else is bundled into out/.
files:
  - out/**
  - resources/**
  - skills/**
  - "!resources/{draw-icons.mjs,icon.png}"
  - "!node_modules/**"
  - node_modules/better-sqlite3/{package.json,LICENSE,lib/**}
  - node_modules/better-sqlite3/prebuilds/${platform}-${arch}.node
  - node_modules/sqlite-vec/**
  - node_modules/sqlite-vec-*/**
  - node_modules/keytar/{package.json,LICENSE.md,lib/**,build/Release/keytar.node}

# The system's loader cannot look inside the archive.
asarUnpack:
  - "**/*.{node,so,dylib,dll}"
  - skills/**

electronLanguages:
  - en-US
  - en

linux:
  target: dir
  executableName: limpet
  category: Utility
mac:
  target: dir
  category: public.app-category.productivity
win:
  target: dir
