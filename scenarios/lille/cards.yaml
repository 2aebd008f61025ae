# Asking for a K80 or a MIC card, and forgetting to.
#
# Job 1 is the guide's: one K80 for five minutes, with no partition named. Job 2 gets two more cards of the same node.
# The node has two MIC cards, so job 4 waits for job 3. Job 5 wants a GPU node for hours without a GPU, and never starts.
extends: lille
jobs:
  - {at: 0, user: alice, runtime: 4m,
     sbatch: "--nodes=1 --ntasks-per-node=1 --time=00:05:00 --job-name=GPU --mem=1G --gres=gpu:K80:1"}
  - {at: 1m, user: bob, runtime: 2h, sbatch: "-p gpu --gres=gpu:K80:2 -t 3:00:00"}
  - {at: 1m, user: carol, runtime: 1h, sbatch: "-p mic --gres=mic:2 -t 3:00:00"}
  - {at: 2m, user: dave, runtime: 1h, sbatch: "-p mic --gres=mic:1 -t 3:00:00"}
  - {at: 3m, user: dave, runtime: 2h, sbatch: "-p gpu -c 16 -t 3:00:00"}
