import { Plus, Puzzle } from 'lucide-react';
import { useState } from 'react';
import { chooseFile, FileBrowser } from '../editor/FileBrowser.tsx';
import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';
import { PageHeader } from '../shell/PageHeader.tsx';
import { Button } from '../ui/Button.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { NewSkill } from './NewSkill.tsx';

const GROUPS = { workspace: 'Yours', shared: 'Shared', bundled: 'Built in' };

const useSkills = mirror(async () => {
  const { skills } = await gateway.request('skills.status', {});
  return skills.map(({ name, description, filePath, source, eligible, error }) => ({
    path: filePath,
    name,
    group: GROUPS[source],
    note: description,
    trouble: error ?? (eligible ? undefined : 'Not available on this computer.'),
  }));
}, ['skills.changed']);

const empty = (
  <Empty picture={<Puzzle />} title="No skills yet">
    A skill is a page of instructions that Limpet reads when a task calls for it. Write one, or ask Limpet to.
  </Empty>
);

export default function SkillsPage() {
  const skills = useSkills();
  const [creating, setCreating] = useState(false);

  async function open(path: string, name: string) {
    chooseFile('skills', { path, name, group: GROUPS.workspace });
    await skills.reload();
    setCreating(false);
  }

  return (
    <>
      <PageHeader title="Skills">
        <Button onClick={() => setCreating(true)}>
          <Plus /> New skill
        </Button>
      </PageHeader>
      <Loaded from={skills}>{(files) => <FileBrowser shelf="skills" files={files} empty={empty} />}</Loaded>
      {creating && <NewSkill onCreated={open} onClose={() => setCreating(false)} />}
    </>
  );
}
