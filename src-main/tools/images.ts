const SIGNATURES: [mimeType: string, start: RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^474946383[79]61/],
  ['image/webp', /^52494646.{8}57454250/],
];

/** One of the four formats that models take. Providers refuse an image whose stated type is wrong, so names are not trusted. */
export const imageType = (bytes: Buffer) =>
  SIGNATURES.find(([, start]) => start.test(bytes.toString('hex', 0, 12)))?.[0];
