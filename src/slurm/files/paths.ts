// Path functions that avoid node:path, because the library also runs in a browser.

function findNameStart(path: string): number {
  return Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1;
}

export function getBaseName(path: string): string {
  return path.slice(findNameStart(path));
}

/** Resolves `path` against the directory of `referringFile`. */
export function resolveRelativePath(referringFile: string, path: string): string {
  if (/^(?:[/\\]|[a-z]:[/\\])/i.test(path)) return path;
  return referringFile.slice(0, findNameStart(referringFile)) + path.replace(/^(?:\.\/)+/, '');
}
