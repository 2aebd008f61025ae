// Reduces a trial to the fewest jobs, the fewest options and the smallest numbers that still reach its amount.
import { type Arbitrary, integer, subarray } from 'fast-check';
import type { Step, Trial, TrialRunner } from './trial.ts';

/** Shrinking replays whole sequences, so it stops after this many submissions. */
const MAX_SUBMISSION_COUNT = 3000;
/** Without it, the example would not show where the job runs. */
const KEPT_OPTION_PATTERN = /^--partition=/;
/** The last number of an option or assignment that gives a size. */
const SIZE_PATTERN =
  /(?<=^(?!--(?:partition|account|qos|nodelist|time)\b|Partition|Account|QOS|ReqNodeList|TimeLimit).*[=:-])\d+(?=M?$)/;

/** The smallest value that fast-check derives from `initialValue` for which `isValid` holds. */
function shrinkValue<Value>(
  arbitrary: Arbitrary<Value>,
  initialValue: Value,
  isValid: (value: Value) => boolean,
): void {
  let current: { value: Value; context: unknown } | undefined = { value: initialValue, context: undefined };
  while (current !== undefined)
    current = arbitrary.shrink(current.value, current.context).find(({ value }) => isValid(value));
}

export function shrinkTrial(runner: TrialRunner, initialTrial: Trial, minAmount: number): Trial {
  const maxSubmissionCount = runner.log.submissionCount + MAX_SUBMISSION_COUNT;
  let smallest = initialTrial;
  const accept = (steps: readonly Step[]): boolean => {
    const trial = runner.log.submissionCount < maxSubmissionCount ? runner.replay(steps) : undefined;
    if (trial === undefined || trial.amount < minAmount) return false;
    smallest = trial;
    return true;
  };
  const shrinkSteps = (): void => shrinkValue(subarray([...smallest.steps]), [...smallest.steps], accept);
  shrinkSteps();
  // An option is removed from all jobs at once first, which keeps a long sequence uniform and takes few replays.
  const getName = (arg: string): string => arg.split('=')[0];
  const omitOption = (step: Step, name: string): Step => ({
    ...step,
    args: step.args.filter((arg) => getName(arg) !== name || KEPT_OPTION_PATTERN.test(arg)),
    update: step.update.filter((arg) => getName(arg) !== name),
  });
  const listNames = ({ args, update }: Step): string[] => [...args, ...update].map(getName);
  for (const name of new Set(smallest.steps.flatMap(listNames)))
    accept(smallest.steps.map((step) => omitOption(step, name)));
  for (let index = smallest.steps.length - 1; index >= 0; index--) {
    const acceptStep = (step: Step): boolean => accept(smallest.steps.with(index, step));
    for (const name of listNames(smallest.steps[index])) acceptStep(omitOption(smallest.steps[index], name));
    for (const field of ['args', 'update'] as const) {
      for (const [argIndex, arg] of smallest.steps[index][field].entries()) {
        const size = Number(SIZE_PATTERN.exec(arg)?.[0] ?? 0);
        const isMemoryFiller = /mem/i.test(arg) && runner.goal.resource !== 'mem';
        if (size <= 1 || isMemoryFiller) continue;
        shrinkValue(integer({ min: 1, max: size }), size, (value) => {
          const step = smallest.steps[index];
          return acceptStep({ ...step, [field]: step[field].with(argIndex, arg.replace(SIZE_PATTERN, `${value}`)) });
        });
      }
    }
  }
  shrinkSteps();
  return smallest;
}
