import { distance } from 'fastest-levenshtein';

/**
 * Returns the candidate with the smallest case-insensitive edit distance, if that is within 1 to 3 edits, depending on
 * the length of `input`.
 */
export function findClosestMatch(input: string, candidates: Iterable<string>): string | undefined {
  const lowerCaseInput = input.toLowerCase();
  let closestName: string | undefined;
  let distanceLimit = Math.max(2, Math.min(3, Math.ceil(input.length / 3))) + (input.length > 3 ? 1 : 0);
  for (const name of candidates) {
    if (Math.abs(name.length - input.length) >= distanceLimit) continue;
    const editDistance = distance(lowerCaseInput, name.toLowerCase());
    if (editDistance < distanceLimit) [closestName, distanceLimit] = [name, editDistance];
  }
  return closestName;
}
