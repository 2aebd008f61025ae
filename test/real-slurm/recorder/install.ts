import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, renameSync, writeFileSync } from 'node:fs';

/** The Debian suite that ships each release of Slurm. */
export const SUITES: Record<string, string> = { '22.05': 'bookworm', '24.11': 'trixie', '26.05': 'forky' };
export const SHIM = '/opt/lockstep.so';

const SHIM_SOURCE = 'test/real-slurm/recorder/lockstep.c';
const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';
const HOST_PACKAGES = ['debootstrap', 'debian-archive-keyring', 'gcc', 'libc6-dev', 'iproute2'];
// Node.js 26 needs libatomic, and `sweep` runs it inside the root.
const PACKAGES = 'slurmctld,slurmd,slurmdbd,slurm-client,mariadb-server,tzdata,libatomic1';

const getRootDirectory = (suite: string): string => `/var/tmp/real-slurm-${suite}`;

function runProgram(program: string, ...args: string[]): void {
  execFileSync(program, args, {
    stdio: ['ignore', 'ignore', 'inherit'],
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
}

/** Installs a Debian suite's Slurm and MariaDB into a separate root directory, and builds the clock shim there. */
export function installSuite(suite: string): void {
  const root = getRootDirectory(suite);
  if (!lstatSync(`${root}/usr/sbin/slurmctld`, { throwIfNoEntry: false })) {
    console.error(`Installing the Slurm of Debian ${suite} into ${root}. This takes a minute or two.`);
    runProgram('apt-get', 'update', '-qq');
    runProgram('apt-get', 'install', '-y', '-qq', ...HOST_PACKAGES);
    // An older host has neither the keys nor the debootstrap script of a later suite.
    const keyring = ['bookworm', 'trixie'].includes(suite) ? KEYRING : ensureInstalled('trixie') + KEYRING;
    runProgram(
      'debootstrap',
      '--variant=minbase',
      `--keyring=${keyring}`,
      `--include=${PACKAGES}`,
      suite,
      root,
      '',
      'sid',
    );
  }
  mkdirSync(`${root}/rig`, { recursive: true });
  writeFileSync(`${root}/etc/hosts`, '127.0.0.1 localhost\n');
  writeFileSync(`${root}/etc/nsswitch.conf`, 'hosts: files\n');
  // Replaced atomically, since a recording may be using the old library.
  runProgram('gcc', '-O2', '-shared', '-fPIC', '-o', `${root}${SHIM}.new`, SHIM_SOURCE);
  renameSync(`${root}${SHIM}.new`, root + SHIM);
}

export function ensureInstalled(suite: string): string {
  if (!existsSync(getRootDirectory(suite) + SHIM)) installSuite(suite);
  return realpathSync(getRootDirectory(suite));
}
