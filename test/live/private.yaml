# The same cluster, where users see little but their own.
extends: cluster.yaml
config:
  PrivateData: jobs,usage,reservations
