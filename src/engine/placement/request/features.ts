// --constraint, as sets of nodes.
import type { Constraint } from '../../../model/request.ts';
import { NodeSet } from '../../common/node-set.ts';
import type { Hardware } from '../nodes/hardware.ts';

export function listFeatures(constraint: Constraint): string[] {
  return constraint.kind === 'feature' ? [constraint.name] : constraint.terms.flatMap(listFeatures);
}

export function findUnknownFeatures(constraint: Constraint, { kinds }: Hardware): string[] {
  return listFeatures(constraint).filter(
    (name) => !kinds.some(({ node }) => !node.isAbsent && node.Features.includes(name)),
  );
}

export function satisfiesConstraint(features: readonly string[], constraint: Constraint): boolean {
  if (constraint.kind === 'feature') return features.includes(constraint.name);
  const isSatisfied = (term: Constraint): boolean => satisfiesConstraint(features, term);
  return constraint.kind === 'and' ? constraint.terms.every(isSatisfied) : constraint.terms.some(isSatisfied);
}

function listMatchingOrTerms(constraint: Constraint): readonly Constraint[] {
  if (constraint.kind === 'feature') return [];
  return constraint.kind === 'same' ? constraint.terms : constraint.terms.flatMap(listMatchingOrTerms);
}

/**
 * The candidates split by the terms of `[a|b]`, in the order in which Slurm tries them; without such terms, one set.
 */
export function listAlternatives(
  constraint: Constraint | undefined,
  requiredNodes: NodeSet | undefined,
  candidates: NodeSet,
  hardware: Hardware,
): NodeSet[] {
  const terms = constraint === undefined ? [] : listMatchingOrTerms(constraint);
  if (terms.length === 0) return [candidates];
  // A term is tried once it and the terms skipped before it together cover the required nodes (recording:
  // place-feature-alternatives).
  const covered = new NodeSet(hardware.nodeCount);
  return terms.flatMap((term) => {
    const nodes = new NodeSet(hardware.nodeCount);
    for (const kind of hardware.kinds) if (satisfiesConstraint(kind.node.Features, term)) nodes.addAll(kind.nodes);
    nodes.intersectWith(candidates);
    if (requiredNodes === undefined) return [nodes];
    if (nodes.isEmpty() || !covered.addAll(nodes).includesAll(requiredNodes)) return [];
    covered.clear();
    return [nodes.addAll(requiredNodes)];
  });
}
