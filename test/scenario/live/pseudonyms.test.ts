// No name that remains in a snapshot reveals a replaced name.
import { expect, test } from 'vitest';
import { Simulation } from '../../../src/engine/simulation.ts';
import { SecretNames } from '../../../src/scenario/live/secrets.ts';
import { createCluster, replaceEverywhere } from '../../live/support.ts';
import { loadText } from '../../support/load.ts';

test.for([
  { secret: 'kowalski_lab', candidate: 'kowalski', expected: true },
  { secret: 'kowalski_lab', candidate: 'KowalskiGPU', expected: true },
  { secret: 'kowalskilab', candidate: 'kowalskigpu', expected: true },
  { secret: 'jkowalski', candidate: 'kowalski01', expected: true },
  { secret: 'li_lab', candidate: 'li-gpu', expected: true },
  { secret: 'chen', candidate: 'chengroup', expected: true },
  { secret: 'pzs0708', candidate: 'owner_pzs0708', expected: true },
  { secret: 'kowalski_lab', candidate: 'smith_lab', expected: false },
  { secret: 'gpu_users', candidate: 'gpu', expected: false },
  { secret: 'a100_lab', candidate: 'a100', expected: false },
  { secret: 'li', candidate: 'public', expected: false },
])('isRevealedBy($candidate) is $expected for the secret $secret', ({ secret, candidate, expected }) => {
  const secrets = new SecretNames();
  secrets.add(secret);
  expect(secrets.isRevealedBy(candidate)).toBe(expected);
});

test('a name of any kind is replaced if it reveals an account, and the schedule is unchanged', () => {
  const edits = replaceEverywhere(
    ['biology-long', 'kowalski'],
    ['biology', 'kowalski_lab'],
    [/(?<=Partition(?:s|Name)?=)gpu/g, 'kowalski_gpu'],
    ['Features=ib', 'Features=ownedByKowalski'],
    [/\bg(?=[12[])/g, 'kowalski'],
    ['v100', 'kowalskis'],
    ['matlab', 'kowalskicad'],
    ['train a=b', 'for-kowalski'],
    [/(?<=AllocNodes=)ALL/g, 'kowalski-login'],
    [/(?<=^MCSParameters += ).*/gm, 'enforced,select:kowalski_lab'],
    ['Reason=BeginTime', 'Reason=kowalski'],
    ['|BeginTime|', '|ReqNodeNotAvail, UnavailableNodes:kowalski[1-2]|'],
    ['GresDrain=N/A', 'GresDrain=gpu:1'],
    ['Flags=SPEC_NODES', 'Flags=SPEC_NODES,KOWALSKI'],
  );
  const { sh } = createCluster('24.11', edits);
  const [pseudonymizedText, originalText] = ['', '--keep-names'].map(
    (option) => sh(`slurmsim snapshot ${option}`).stdout,
  );
  expect(originalText.match(/kowalski/gi).length).toBeGreaterThan(20);
  expect(pseudonymizedText).not.toMatch(/owalsk/i);
  const listRuns = (text) =>
    new Simulation(loadText(text))
      .run()
      .outcome()
      .jobs.map(({ run }) => [run?.start, run?.shares.map(({ node }) => node)]);
  expect(listRuns(pseudonymizedText)).toEqual(listRuns(originalText));
  expect(loadText(pseudonymizedText).snapshot.hasRealNames).toBeUndefined();
  expect(loadText(originalText).snapshot.hasRealNames).toBe(true);
});
