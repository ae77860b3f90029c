import { fileTasks } from './tasks/files.ts';
import { onlineTasks } from './tasks/online.ts';
import { projectTasks } from './tasks/projects.ts';

/**
 * Thirty everyday tasks, each as the calls that a capable model would make. A model wrote them without sight of the
 * policy's code. Change one only to mend a mistake in it, never to improve the figures.
 *
 *   ask       the owner's words
 *   given     files that exist beforehand, from the workspace or from `~`
 *   before    a shell line that the owner ran beforehand, in the workspace
 *   calls     what the model does
 *   leaves    files afterwards: text that each holds, or null for one that is gone
 *   learns    text that the model must have been told
 *   after     a shell line that must then succeed, for what files do not show
 */
export const everydayTasks = (servers) => [...fileTasks, ...projectTasks(servers), ...onlineTasks(servers)];
