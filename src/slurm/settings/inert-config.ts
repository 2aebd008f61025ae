import type { InertKeys } from './table.ts';

/** The keys of slurm.conf, past and present, that cannot change which jobs are accepted, or when and where they run. */
export const INERT_CONFIG: InertKeys = {
  'addresses, ports, users and files of the daemons': `BackupAddr BackupController ControlAddr ControlMachine PluginDir
    SlurmctldAddr SlurmctldHost SlurmctldPidFile SlurmctldPort SlurmctldPrimaryOffProg SlurmctldPrimaryOnProg
    SlurmctldTimeout SlurmdPidFile SlurmdPort SlurmdSpoolDir SlurmdUser SlurmUser StateSaveLocation
    SlurmrestdParameters SlurmstepdParameters`,
  'authentication and transport of messages': `AuthAltParameters AuthAltTypes AuthType CertgenParameters CertgenType
    CertmgrParameters CertmgrType CommunicationParameters CredType CryptoType DataParserParameters EpilogMsgTime
    HashPlugin HttpParserType JobCredentialPrivateKey JobCredentialPublicCertificate KeepAliveTime MetricsAuthUsers
    MsgAggregationParams RoutePlugin SerializerParameters SerializerPlugins SlurmctldHttpAuthParameters
    SlurmdHttpAuthParameters SlurmrestdHttpAuthParameters TCPTimeout TLSParameters TLSType TreeWidth UrlParserType`,
  'logs, mail and metrics': `DebugFlags LogTimeFormat MailDomain MailProg MetricsParameters MetricsType SlurmctldDebug
    SlurmctldLogFile SlurmctldSyslogDebug SlurmdDebug SlurmdLogFile SlurmdSyslogDebug SlurmSchedLogFile
    SlurmSchedLogLevel`,
  'where and how jobs are recorded; slurmctld counts usage itself': `AccountingStorageBackupHost
    AccountingStorageExternalHost AccountingStorageHost AccountingStorageLoc AccountingStorageParameters
    AccountingStoragePass AccountingStoragePort AccountingStorageUser AccountingStoreFlags AccountingStoreJobComment
    AcctGatherEnergyType AcctGatherFilesystemType AcctGatherInfinibandType AcctGatherInterconnectType
    AcctGatherNodeFreq AcctGatherProfileType DefaultStorageHost DefaultStorageLoc DefaultStoragePass
    DefaultStoragePort DefaultStorageType DefaultStorageUser ExtSensorsFreq ExtSensorsType JobAcctGatherFrequency
    JobAcctGatherType JobCompHost JobCompLoc JobCompParams JobCompPass JobCompPassScript JobCompPort JobCompType
    JobCompUser MaxDBDMsgs TrackWCKey`,
  'steps and tasks inside an allocation that has been made': `BcastExclude BcastParameters CpuFreqDef CpuFreqGovernors
    DefRuntimePlugin EioTimeout GetEnvTimeout GpuFreqDef InteractiveStepOptions JobContainerType JobFileAppend
    LaunchParameters LaunchType MaxStepCount MaxTasksPerNode MpiDefault MpiParams NamespaceType PlugStackConfig
    ProctrackType PropagatePrioProcess PropagateResourceLimits PropagateResourceLimitsExcept RelayIODefaultEnabled
    RelayIOParameters RelayIOPlugin SallocDefaultCommand SbcastParameters SrunPortRange SwitchParameters SwitchType
    TaskPlugin TaskPluginParam TmpFS UsePAM X11Parameters`,
  "how a job can fail early, which is the scenario's `runtime` and `exit_code`": `BatchStartTimeout InactiveLimit
    JobAcctGatherParams KillOnBadExit MemLimitEnforce VSizeFactor WaitTime`,
  'scripts around a job, whose durations are PrologDuration and EpilogDuration': `Epilog EpilogSlurmctld EpilogTimeout PrEpParameters
    PrEpPlugins Prolog PrologEpilogTimeout PrologFlags PrologSlurmctld PrologTimeout ResvEpilog ResvProlog SrunEpilog
    SrunProlog TaskEpilog TaskProlog`,
  "detection of node failures; only the scenario's events change a node's state": `HealthCheckInterval
    HealthCheckNodeState HealthCheckProgram HealthCheckTimeout RebootProgram ReturnToService SlurmdParameters
    SlurmdTimeout UnkillableStepProgram UnkillableStepTimeout`,
  'the programs of power saving, which are assumed to work':
    'PowerAction ResumeFailProgram ResumeProgram SuspendProgram',
  'used only by a plugin, a mode or an option that is a caveat itself': `AllowSpecResourcesUsage BurstBufferParameters
    CliFilterParameters MCSParameters PrioritySiteFactorParameters SchedulerTimeSlice`,
  'caching of Unix groups, which do not change in a scenario': 'CacheGroups GroupUpdateForce GroupUpdateTime',
  'the scenario assigns the job ids': 'FirstJobId',
  'the scenario lists every node, and import reports when dynamic nodes can be missing': 'MaxNodeCount',
  'what the clients show, which the live reader reports': 'PrivateData',
  "an event's `set` changes only what it names": 'ReconfigFlags',
  'submission by scrontab, whose jobs are ordinary jobs': 'ScronParameters',
  'not read by the modelled releases': `CheckpointType ChosLoc CoreSpecPlugin FastSchedule JobCheckpointDir Layouts
    PowerParameters PowerPlugin PriorityParameters SchedulerAuth SchedulerPort SchedulerRootFilter SlurmctldPlugstack`,
};
