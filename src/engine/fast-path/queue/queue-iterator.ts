import TinyQueue from 'tinyqueue';
import { findPartitionPoint } from '../../../util/search.ts';
import { removeAt } from '../../common/lists.ts';
import type { State } from '../../state/state.ts';
import type { ClassQueue } from './class-queue.ts';
import type { ClassEntry, JobClass } from './job-class.ts';

/** Merges the classes into queue order for one pass. It can jump over members of a class, and cancel such a jump. */
export class QueueIterator {
  classes: readonly JobClass[] = [];
  /** An upper bound on `countJumped()`. */
  maxJumpedCount = 0;
  readonly #state: State;
  readonly #queue: ClassQueue;
  readonly #compare: (a: ClassEntry, b: ClassEntry) => number;
  #visitedClassCount = 0;
  /** The next entry of each class that has been visited. */
  readonly #heap: TinyQueue<ClassEntry>;
  #current: ClassEntry | undefined = undefined;
  readonly #jumpedClasses: JobClass[] = [];
  /** The entries that were jumped over, and are known to precede the current one. */
  #jumpedCount = 0;

  constructor(state: State, queue: ClassQueue) {
    this.#state = state;
    this.#queue = queue;
    this.#compare = queue.comparator.compare;
    this.#heap = new TinyQueue<ClassEntry>([], this.#compare);
  }

  begin(): this {
    const { cancelledJumps } = this.#queue;
    this.classes = this.#queue.listSortedClasses();
    this.#visitedClassCount = this.maxJumpedCount = this.#jumpedCount = 0;
    this.#current = undefined;
    if (this.#heap.length > 0) this.#heap.length = this.#heap.data.length = 0;
    if (this.#jumpedClasses.length > 0) this.#jumpedClasses.length = 0;
    if (cancelledJumps.length > 0) cancelledJumps.length = 0;
    return this;
  }

  /** It also returns the entries of jobs that have left the queue during the pass. */
  next(): ClassEntry | undefined {
    const { cancelledJumps } = this.#queue;
    if (cancelledJumps.length > 0) this.#cancelJumps(cancelledJumps);
    const currentClass = this.#current?.jobClass;
    if (currentClass !== undefined && this.#staysFirst(currentClass)) {
      this.#current = currentClass.entries[currentClass.cursor++];
      return this.#current;
    }
    if (currentClass !== undefined) this.#pushNextEntry(currentClass);
    for (;;) {
      const top = this.#heap.length > 0 ? this.#heap.peek() : undefined;
      const nextClass =
        this.#visitedClassCount < this.classes.length ? this.classes[this.#visitedClassCount] : undefined;
      if (nextClass !== undefined && (top === undefined || this.#compare(nextClass.head, top) < 0)) {
        this.#visitedClassCount++;
        nextClass.lastVisitPass = this.#state.passNumber;
        nextClass.cursor = nextClass.firstIndex + 1;
        this.#current = nextClass.head;
        return this.#current;
      }
      this.#current = top;
      if (top === undefined) return undefined;
      this.#heap.pop();
      // A class whose jump was cancelled has left its later entry in the heap.
      const { jobClass } = top;
      if (jobClass.cursor < jobClass.entries.length && jobClass.entries[jobClass.cursor] === top) {
        jobClass.cursor++;
        return top;
      }
    }
  }

  /** Omits the members of the current entry's class up to `endIndex`. A class has at most one jump at a time. */
  jump(jobClass: JobClass, endIndex: number, isCounted = true): void {
    const { passNumber } = this.#state;
    if (endIndex <= jobClass.cursor || jobClass.lastJumpPass === passNumber) return;
    this.maxJumpedCount += endIndex - jobClass.cursor;
    this.#jumpedClasses.push(jobClass);
    jobClass.lastJumpPass = passNumber;
    jobClass.jumpStart = jobClass.cursor;
    jobClass.isJumpCounted = isCounted;
    jobClass.cursor = jobClass.jumpEnd = endIndex;
  }

  /** How many entries before the current one were omitted by counted jumps. */
  countJumped(): number {
    for (const jobClass of this.#jumpedClasses)
      if (jobClass.isJumpCounted && jobClass.jumpStart < jobClass.jumpEnd) this.#commitJump(jobClass);
    return this.#jumpedCount;
  }

  /** Cancels every jump, for the entries after the current one. */
  cancelAllJumps(): void {
    this.#cancelJumps(this.#jumpedClasses);
  }

  /** Makes the jump final for the members that precede the current entry. */
  #commitJump(jobClass: JobClass): void {
    const current = this.#current as ClassEntry;
    const { entries, jumpStart, jumpEnd } = jobClass;
    const isLater = (offset: number): boolean => this.#compare(entries[jumpStart + offset], current) >= 0;
    const length = jumpEnd - jumpStart;
    const passedCount = length > 0 && isLater(length - 1) ? findPartitionPoint(length - 1, isLater) : length;
    jobClass.jumpStart += passedCount;
    if (jobClass.isJumpCounted) this.#jumpedCount += passedCount;
  }

  /** Empties `classes`. */
  #cancelJumps(classes: JobClass[]): void {
    for (let jobClass = classes.pop(); jobClass !== undefined; jobClass = classes.pop()) {
      if (jobClass.lastJumpPass !== this.#state.passNumber) continue;
      this.#commitJump(jobClass);
      jobClass.lastJumpPass = -1;
      if (classes !== this.#jumpedClasses) removeAt(this.#jumpedClasses, this.#jumpedClasses.lastIndexOf(jobClass));
      if (jobClass.jumpStart === jobClass.jumpEnd) continue;
      jobClass.cursor = jobClass.jumpStart;
      this.#pushNextEntry(jobClass);
    }
  }

  /** Jobs are often submitted in bursts, and then a class's next entry needs no heap operation. */
  #staysFirst({ entries, cursor }: JobClass): boolean {
    if (cursor >= entries.length) return false;
    const entry = entries[cursor];
    if (this.#heap.length > 0 && this.#compare(entry, this.#heap.data[0]) >= 0) return false;
    const index = this.#visitedClassCount;
    return index === this.classes.length || this.#compare(this.classes[index].head, entry) >= 0;
  }

  #pushNextEntry({ entries, cursor }: JobClass): void {
    if (cursor < entries.length) this.#heap.push(entries[cursor]);
  }
}
