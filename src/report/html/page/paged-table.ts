// A table that shows one page of a long list, with buttons for the others.
import { formatInteger } from '../../format.ts';
import { createElement } from './dom.ts';

export interface PagedColumn<Item> {
  readonly title: string;
  readonly createCell: (item: Item) => Node | string;
  readonly className?: string;
}

export interface PagedTable<Item> {
  readonly element: HTMLElement;
  /** Replaces the list, and shows its first page. */
  readonly setItems: (items: readonly Item[]) => void;
}

const PAGE_SIZE = 10;

/** The markup is that of ../table.ts. */
export function createPagedTable<Item>(columns: readonly PagedColumn<Item>[], className = ''): PagedTable<Item> {
  let [items, pageIndex]: [readonly Item[], number] = [[], 0];
  const headerCells = columns.map(({ title, className = '' }) =>
    createElement('th', { scope: 'col', className }, title),
  );
  const headerRow = createElement('tr', { className: 'head' }, ...headerCells);
  const body = createElement('tbody');
  const status = createElement('span', { role: 'status' });
  const createRow = (item: Item): HTMLElement => {
    const cells = columns.map(({ title, createCell, className = '' }, index) => {
      if (index === 0) return createElement('th', { scope: 'row' }, createCell(item));
      const cell = createElement('td', { className }, createCell(item));
      cell.dataset.label = title;
      return cell;
    });
    return createElement('tr', {}, ...cells);
  };
  const showPage = (index: number): void => {
    const lastIndex = Math.max(0, Math.ceil(items.length / PAGE_SIZE) - 1);
    pageIndex = Math.max(0, Math.min(index, lastIndex));
    const start = pageIndex * PAGE_SIZE;
    const visibleItems = items.slice(start, start + PAGE_SIZE);
    body.replaceChildren(headerRow, ...visibleItems.map(createRow));
    status.textContent = `${formatInteger(start + 1)} to ${formatInteger(start + visibleItems.length)} of ${formatInteger(items.length)}`;
    pager.hidden = lastIndex === 0;
    // A button that is `disabled` would lose the keyboard focus.
    previousButton.ariaDisabled = `${pageIndex === 0}`;
    nextButton.ariaDisabled = `${pageIndex === lastIndex}`;
  };
  const previousButton = createElement('button', { onclick: () => showPage(pageIndex - 1) }, 'Previous');
  const nextButton = createElement('button', { onclick: () => showPage(pageIndex + 1) }, 'Next');
  const pager = createElement('p', { className: 'pager hint' }, previousButton, nextButton, status);
  return {
    element: createElement('div', {}, createElement('table', { className }, body), pager),
    setItems(newItems) {
      items = newItems;
      showPage(0);
    },
  };
}
