// `splice` allocates an array of the removed items. For short lists, that costs more than shifting the items in a loop.

const MAX_SHIFT_COUNT = 64;

export function insertAt<Item>(list: Item[], index: number, item: Item): void {
  if (list.length - index > MAX_SHIFT_COUNT) {
    list.splice(index, 0, item);
    return;
  }
  for (let position = list.push(item) - 1; position > index; position--) list[position] = list[position - 1];
  list[index] = item;
}

export function removeAt<Item>(list: Item[], index: number): void {
  if (list.length - index > MAX_SHIFT_COUNT) {
    list.splice(index, 1);
    return;
  }
  for (let position = index + 1; position < list.length; position++) list[position - 1] = list[position];
  list.pop();
}

/** Compares jobs by their positions in slurmctld's job list. */
export function compareListOrder(a: { readonly listOrder: number }, b: { readonly listOrder: number }): number {
  return a.listOrder - b.listOrder;
}

export function hasSameItems<Item>(a: readonly Item[], b: readonly Item[]): boolean {
  return a === b || (a.length === b.length && a.every((item, index) => item === b[index]));
}
