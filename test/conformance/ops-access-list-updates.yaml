# Commands that change access: a shorter deny list of a partition, and += or -= on the lists of a reservation.
# On a deny list, += removes an entry and -= adds one. An update may not leave all lists empty.
start: 2024-01-01T00:00
config: {EnforcePartLimits: ALL, DefMemPerCPU: 100}
nodes:
  n[1-6]: {CPUs: 4, RealMemory: 8000}
partitions:
  main: {Nodes: ALL, Default: YES}
  q: {Nodes: n1, DenyQos: normal}
  a: {Nodes: n1, DenyAccounts: "lab,other"}
accounts: {lab: {}, other: {}}
users: {ann: {Account: lab}, bob: {Account: other}, cy: {Account: other}}
jobs:
  - {at: 1m, user: ann, runtime: 1m, sbatch: "-t 5 -p q"}
  - {at: 1m, user: ann, runtime: 1m, sbatch: "-t 5 -p a"}
  - {at: 1m, user: ann, runtime: 1m, sbatch: "-t 5 --reservation=users"}
  - {at: 1m, user: ann, runtime: 1m, sbatch: "-t 5 --reservation=accounts"}
  - {at: 1m, user: ann, runtime: 1m, sbatch: "-t 5 --reservation=not_users"}
  - {at: 1m, user: ann, runtime: 1m, sbatch: "-t 5 --reservation=not_accounts"}
  - {at: 1m, user: ann, runtime: 1m, sbatch: "-t 5 --reservation=not_ann"}
  - {at: 3m, user: ann, runtime: 1m, sbatch: "-t 5 -p q"}
  - {at: 3m, user: ann, runtime: 1m, sbatch: "-t 5 -p a"}
  - {at: 3m, user: ann, runtime: 1m, sbatch: "-t 5 --reservation=users"}
  - {at: 3m, user: ann, runtime: 1m, sbatch: "-t 5 --reservation=accounts"}
  - {at: 3m, user: ann, runtime: 1m, sbatch: "-t 5 --reservation=not_users"}
  - {at: 3m, user: ann, runtime: 1m, sbatch: "-t 5 --reservation=not_accounts"}
  - {at: 3m, user: ann, runtime: 1m, sbatch: "-t 5 --reservation=not_ann"}
  - {at: 3m, user: bob, runtime: 1m, sbatch: "-t 5 --reservation=not_users"}
  - {at: 3m, user: cy, runtime: 1m, sbatch: "-t 5 --reservation=not_users"}
  - {at: 3m, user: cy, runtime: 1m, sbatch: "-t 5 --reservation=not_ann"}
  - {at: 5m, user: cy, runtime: 1m, sbatch: "-t 5 --reservation=not_users"}
  - {at: 5m, user: bob, runtime: 1m, sbatch: "-t 5 --reservation=users"}
  - {at: 5m, user: ann, runtime: 1m, sbatch: "-t 5 --reservation=users"}
  - {at: 5m, user: cy, runtime: 1m, sbatch: "-t 5 --reservation=users"}
  - {at: 5m, user: bob, runtime: 1m, sbatch: "-t 5 --reservation=accounts"}
  - {at: 5m, user: cy, runtime: 1m, sbatch: "-t 5 --reservation=accounts"}
events:
  - {at: 0, command: scontrol create reservation StartTime=now Duration=60 ReservationName=users Nodes=n2 Users=bob}
  - {at: 0, command: scontrol create reservation StartTime=now Duration=60 ReservationName=accounts Nodes=n3 Accounts=other}
  - {at: 0, command: "scontrol create reservation StartTime=now Duration=60 ReservationName=not_users Nodes=n4 Users=-ann,-bob"}
  - {at: 0, command: "scontrol create reservation StartTime=now Duration=60 ReservationName=not_accounts Nodes=n5 Accounts=-lab,-other"}
  - {at: 0, command: scontrol create reservation StartTime=now Duration=60 ReservationName=not_ann Nodes=n6 Users=-ann}
  - {at: 2m, command: scontrol update PartitionName=q DenyQos=}
  - {at: 2m, command: scontrol update PartitionName=a DenyAccounts=other}
  - {at: 2m, command: scontrol update ReservationName=users Users+=ann}
  - {at: 2m, command: scontrol update ReservationName=accounts Accounts+=lab}
  - {at: 2m, command: scontrol update ReservationName=not_users Users+=ann}
  - {at: 2m, command: scontrol update ReservationName=not_accounts Accounts+=lab}
  - {at: 2m, command: scontrol update ReservationName=not_ann Users+=ann}
  - {at: 5m, command: scontrol update ReservationName=not_users Users-=cy}
  - {at: 5m, command: scontrol update ReservationName=users Users=-bob}
  - {at: 5m, command: scontrol update ReservationName=accounts Users-=cy}
