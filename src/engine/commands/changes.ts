import type { Changes, ListEdit } from '../../model/command.ts';
import { UNLIMITED } from '../../model/units.ts';
import { applyListEdit } from '../config/associations.ts';

/** `null` removes a field. A TRES map is merged into the previous one, and UNLIMITED in it removes that TRES. */
export function applyChanges<Item extends object>(item: Item, changes: Changes<Item>): Item {
  const result: Record<string, unknown> = { ...(item as Record<string, unknown>) };
  for (const [field, value] of Object.entries(changes)) {
    const previous = result[field];
    if (value === null) delete result[field];
    else if (value instanceof Map) {
      const entries = [...new Map([...(previous instanceof Map ? previous : []), ...value])];
      result[field] = new Map(entries.filter(([, amount]) => amount !== UNLIMITED));
    } else if (value !== undefined) result[field] = value;
  }
  return result as Item;
}

/** Applies `+=` and `-=` to lists of `item`. A list that `item` does not define starts as `inheritedList`. */
export function applyListEdits<Item extends object>(
  item: Item,
  edits: readonly ListEdit[] = [],
  inheritedList: readonly string[] = [],
): Item {
  const result = { ...item } as Record<string, readonly string[] | undefined>;
  for (const { field, add, remove } of edits) {
    const list = applyListEdit(inheritedList, result[field] ?? inheritedList);
    result[field] = [...new Set([...list, ...add])].filter((name) => !remove.includes(name));
  }
  return result as Item;
}
