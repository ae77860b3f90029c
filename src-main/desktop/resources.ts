import { join } from 'node:path';
import { app, nativeImage } from 'electron';

export const image = (...path: string[]) => nativeImage.createFromPath(join(app.getAppPath(), 'resources', ...path));
