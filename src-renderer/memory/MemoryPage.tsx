import { NotebookText } from 'lucide-react';
import { FileBrowser } from '../editor/FileBrowser.tsx';
import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';
import { FoundCredentials } from '../secrets/FoundCredentials.tsx';
import { PageHeader } from '../shell/PageHeader.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Loaded } from '../ui/Loaded.tsx';

const GROUPS = { standing: 'Standing files', note: 'Notes' };

// Only files that were opened report their changes, so a new note shows itself through the turn that wrote it.
const useFiles = mirror(async () => {
  const { files } = await gateway.request('files.list', {});
  return files.map(({ path, name, kind, purpose }) => ({ path, name, group: GROUPS[kind], note: purpose }));
}, ['files.changed', 'status']);

const empty = (
  <Empty picture={<NotebookText />} title="Nothing remembered yet">
    What Limpet learns is kept here, as files that you can edit.
  </Empty>
);

export default function MemoryPage() {
  return (
    <>
      <PageHeader title="Memory" />
      <FoundCredentials />
      <Loaded from={useFiles()}>{(files) => <FileBrowser shelf="memory" files={files} empty={empty} />}</Loaded>
    </>
  );
}
