#!/bin/sh
# Makes the recordings in this folder again, on real Slurm. Run it from the project's root, after `npm run build`.
set -e
record() {
  export RECORDING="$PWD/test/live/$1"
  mkdir -p "$RECORDING"
  npm run -s real-slurm -- record "test/live/$2.yaml" --slurm "$3" --until "${4:-12m}" $5 --exec '
    export AS_USER=alice REAL_PATH=$PATH PATH=$PWD/test/live/clients:$PATH
    node dist/slurmsim.cjs snapshot >/dev/null
    [ "$RECORDING" = "${RECORDING%24.11}" ] && exit
    sleep 1
    sacct -a -X -P --starttime=now-7days --format=JobID,JobIDRaw,User,Account,Partition,QOS,Submit,Eligible,Start,End,ElapsedRaw,State,ExitCode,Timelimit,ReqTRES,AllocTRES >/dev/null'
}
record 24.11 cluster 24.11
record 26.05 cluster 26.05
record private private 24.11
record unusual unusual 24.11 4m
record licenses licenses 26.05 3m
record blocks blocks 26.05 3m
record private-database private-database 24.11 2m '--slurmdbd PrivateData=accounts,users,jobs,usage'
npm run -s real-slurm -- record test/live/cluster.yaml >test/live/cluster.json
