// Detects whether a name that would remain in a snapshot reveals a replaced name.

/** Tokens that many sites use in names, and that identify nobody. */
const GENERIC_TOKENS = new Set(
  `access account admin all batch big bigmem billing class cloud cluster compute condo core course cpu cpus debug def
  default dept dev devel energy express general gpu gpus gres group grp guest high highmem hpc interactive job lab labs
  large license login long low main maint maintenance medium mem memory mig node nodes normal owner owners part
  partition preempt preemptible prio priority private prj proj project public qos research reservation res resv root
  scavenge scavenger serial shard shared short slurm small staff standard student students switch team test user users
  vmem`.split(/\s+/),
);

const GPU_MODEL = /^(?:[abhklptv]|gb|gh|mi|rtx)\d{1,4}[sx]?$/;

/** A common substring of this length is assumed not to be a coincidence. */
const FRAGMENT_LENGTH = 5;
const MIN_SUBSTRING_LENGTH = 4;

/** The parts of a name that can identify someone, in lower case: `Kowalski2_gpu` has `kowalski2` and `kowalski`. */
function findTokens(name: string): string[] {
  const parts = name.split(/[^\p{L}\d]+|(?<=\p{Ll})(?=\p{Lu})/u).map((part) => part.toLowerCase());
  return parts
    .filter((part) => !GPU_MODEL.test(part))
    .flatMap((part) => {
      const letterRuns = part.match(/\p{L}+/gu) ?? [];
      const isNumbered =
        letterRuns.every((letterRun) => GENERIC_TOKENS.has(letterRun) || letterRun.length === 1) &&
        part.replace(/\D/g, '').length < 4;
      return isNumbered ? [] : [part, ...letterRuns];
    })
    .filter((token) => token.length > 1 && !GENERIC_TOKENS.has(token));
}

function listSubstrings(token: string, length: number): string[] {
  return Array.from({ length: token.length - length + 1 }, (_, index) => token.slice(index, index + length));
}

export class SecretNames {
  readonly #tokens = new Set<string>();
  /** The substrings of the tokens, of MIN_SUBSTRING_LENGTH and of FRAGMENT_LENGTH. */
  readonly #substrings = new Set<string>();
  /** The results of `isRevealedBy` since the last `add`: a long queue repeats a few names. */
  readonly #results = new Map<string, boolean>();

  add(name: string): void {
    this.#results.clear();
    for (const token of findTokens(name)) {
      this.#tokens.add(token);
      for (const length of [MIN_SUBSTRING_LENGTH, FRAGMENT_LENGTH])
        for (const substring of listSubstrings(token, length)) this.#substrings.add(substring);
    }
  }

  /** Whether `name` shares a token or a long fragment with a secret name, or either contains a token of the other. */
  isRevealedBy(name: string): boolean {
    return this.#results.getOrInsertComputed(name, () =>
      findTokens(name).some(
        (token) =>
          this.#tokens.has(token) ||
          this.#substrings.has(token) ||
          listSubstrings(token, MIN_SUBSTRING_LENGTH).some((substring) => this.#tokens.has(substring)) ||
          listSubstrings(token, FRAGMENT_LENGTH).some((substring) => this.#substrings.has(substring)),
      ),
    );
  }
}
