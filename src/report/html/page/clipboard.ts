/**
 * Copies the text of `source`, and returns a message for the user. The clipboard API is missing on a page from plain
 * HTTP, and can be denied; the text is then selected instead.
 */
export async function copyText(source: HTMLElement): Promise<string> {
  try {
    await navigator.clipboard.writeText(source.textContent);
    return 'Copied.';
  } catch {
    getSelection()?.selectAllChildren(source);
    return 'The browser did not allow copying. The text is selected: copy it from the menu, or with Ctrl+C.';
  }
}
