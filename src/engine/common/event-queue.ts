import TinyQueue from 'tinyqueue';
import { type Instant, NEVER } from '../../model/units.ts';

interface TimedItem<Item> {
  readonly time: Instant;
  readonly order: number;
  readonly item: Item;
}

function compareTimedItems(a: TimedItem<unknown>, b: TimedItem<unknown>): number {
  return a.time - b.time || a.order - b.order;
}

/** A priority queue by time. Items with the same time keep their insertion order. */
export class EventQueue<Item> {
  #heap = new TinyQueue<TimedItem<Item>>([], compareTimedItems);
  #insertedCount = 0;

  get nextTime(): Instant {
    return this.#heap.length === 0 ? NEVER : this.#heap.data[0].time;
  }

  get nextItem(): Item | undefined {
    return this.#heap.length === 0 ? undefined : this.#heap.data[0].item;
  }

  add(time: Instant, item: Item): void {
    this.#heap.push({ time, order: this.#insertedCount++, item });
  }

  /** The queue must not be empty. */
  pop(): Item {
    return (this.#heap.pop() as TimedItem<Item>).item;
  }

  /** Omits the items for which `copyItem` returns undefined. */
  copy(copyItem: (item: Item) => Item | undefined): EventQueue<Item> {
    const copy = new EventQueue<Item>();
    const entries = this.#heap.data
      .map(({ time, order, item }) => ({ time, order, item: copyItem(item) }))
      .filter((entry): entry is TimedItem<Item> => entry.item !== undefined);
    copy.#heap = new TinyQueue(entries, compareTimedItems);
    copy.#insertedCount = this.#insertedCount;
    return copy;
  }
}
