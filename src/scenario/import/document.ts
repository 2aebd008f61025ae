// Converts an ImportedCluster to a scenario document.
import { writeCaveats } from '../caveats.ts';
import type { PlainMap, PlainValue } from '../tree.ts';
import { type ImportedCluster, listCaveats } from './imported-cluster.ts';
import { createPlainMap } from './plain.ts';
import { createSetupSections } from './setup.ts';

/** `workloadSections` has the sections other than the cluster's setup: `start`, `jobs`, `snapshot` and so on. */
export function createScenarioDocument(
  cluster: ImportedCluster,
  workloadSections: Readonly<Record<string, PlainValue | undefined>>,
): PlainMap {
  const { start, timezone, ...otherSections } = workloadSections;
  // Creating the sections can add caveats, so it comes first.
  const setup = createSetupSections(cluster);
  const caveats = writeCaveats(listCaveats(cluster));
  return createPlainMap({
    slurm: cluster.release,
    start,
    timezone,
    caveats,
    ...setup,
    job_submit: cluster.filterFiles,
    ...otherSections,
  });
}
