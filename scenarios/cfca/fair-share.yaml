# A month of fair-share: who has run least goes first, until the month ends.
#
# alice runs for most of a day early in April. Twice she and bob then queue behind carol, alice first.
# On 29 April bob overtakes her. On 1 May April is forgotten, and they start in the order that they came.
extends: cfca
jobs:
  - {at: 2024-04-02T09:00, user: alice, runtime: 20h, sbatch: "-p dgx-full --gres=gpu:8"}

  - {at: 2024-04-29T09:00, user: carol, runtime: 3h, sbatch: "-p dgx-full --gres=gpu:8 -t 4:00:00"}
  - {at: 2024-04-29T09:00, user: carol, runtime: 8h, sbatch: "-p dgx-full --gres=gpu:8 -t 9:00:00"}
  - {at: 2024-04-29T10:00, user: alice, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:8 -t 2:00:00"}
  - {at: 2024-04-29T11:00, user: bob, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:8 -t 2:00:00"}

  - {at: 2024-05-01T09:00, user: carol, runtime: 3h, sbatch: "-p dgx-full --gres=gpu:8 -t 4:00:00"}
  - {at: 2024-05-01T09:00, user: carol, runtime: 8h, sbatch: "-p dgx-full --gres=gpu:8 -t 9:00:00"}
  - {at: 2024-05-01T10:00, user: alice, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:8 -t 2:00:00"}
  - {at: 2024-05-01T11:00, user: bob, runtime: 1h, sbatch: "-p dgx-full --gres=gpu:8 -t 2:00:00"}
