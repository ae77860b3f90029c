import './activity.css';
import { PageHeader } from '../shell/PageHeader.tsx';
import { Sections } from '../ui/Section.tsx';
import { Spending } from './Spending.tsx';
import { Trail } from './Trail.tsx';
import { Waiting } from './Waiting.tsx';

export default function ActivityPage() {
  return (
    <>
      <PageHeader title="Activity" />
      <Sections>
        <Waiting />
        <Spending />
        <Trail />
      </Sections>
    </>
  );
}
