const HIDDEN = '--hidden';
const HOME = '--home=';

export interface LaunchFlags {
  /** Start in the tray, with no window. */
  hidden: boolean;
  /** Stands in for `LIMPET_HOME`, which a login item cannot set. */
  home: string | undefined;
}

export const readLaunchFlags = (argv: string[]): LaunchFlags => ({
  hidden: argv.includes(HIDDEN),
  home: argv.find((argument) => argument.startsWith(HOME))?.slice(HOME.length),
});

export const writeLaunchFlags = ({ hidden, home }: LaunchFlags): string[] => [
  ...(hidden ? [HIDDEN] : []),
  ...(home ? [HOME + home] : []),
];
