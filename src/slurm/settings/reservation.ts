// The settings of `scontrol create reservation`.
import type { ReservationSpec } from '../../model/command.ts';
import { usesUserRights } from './conditions.ts';
import { createFlagsType } from './keywords.ts';
import { SettingTable, type UnmodelledFeature } from './table.ts';
import * as value from './values.ts';

const RECURRING: UnmodelledFeature = { feature: 'this way of repeating a reservation', affects: 'timing' };
const REPLACING: UnmodelledFeature = { feature: "replacing a reservation's nodes", affects: 'timing', scope: {} };
const PART_OF_NODE: UnmodelledFeature = { feature: 'reserving part of a node' };

export const RESERVATION_SETTINGS = new SettingTable<Partial<Omit<ReservationSpec, 'name'>>>({
  displayName: 'a reservation',
  settings: {
    StartTime: { type: value.TIME_SPEC_TYPE, aliases: ['Start'], description: 'When it begins' },
    EndTime: { type: value.TIME_SPEC_TYPE, aliases: ['End'], description: 'When it ends' },
    Duration: { type: value.MINUTES_TYPE, description: 'How long it lasts' },
    Nodes: {
      type: {
        parse: (text, context) => (text.toUpperCase() === 'ALL' ? 'ALL' : value.NODE_LIST_TYPE.parse(text, context)),
        format: (nodes, context) => (nodes === 'ALL' ? nodes : value.NODE_LIST_TYPE.format(nodes, context)),
      },
      description: 'Its nodes, or ALL',
    },
    NodeCnt: {
      type: value.COUNT_TYPE,
      aliases: ['NodeCount'],
      description: 'The number of nodes that Slurm selects for it',
    },
    PartitionName: {
      type: value.NAME_TYPE,
      aliases: ['Partition'],
      description: 'The partition that its nodes come from',
    },
    Users: { type: value.NAME_LIST_TYPE, description: 'The users who may use it, or with a - those who may not' },
    Accounts: {
      type: value.ACCOUNTING_NAME_LIST_TYPE,
      description: 'The accounts that may use it, or with a - those that may not',
    },
    Groups: { type: value.NAME_LIST_TYPE, description: 'The Unix groups that may use it' },
    Licenses: { type: value.LICENSES_TYPE, description: 'The licences that it reserves' },
    Flags: {
      type: value.replaceBeforeParsing(
        /(?<=PURGE_COMP)=[\d:-]+/i,
        '',
        createFlagsType(
          [
            'ALL_NODES',
            'FLEX',
            'IGNORE_JOBS',
            'MAGNETIC',
            'MAINT',
            'NO_HOLD_JOBS_AFTER_END',
            'OVERLAP',
            'PART_NODES',
            'SPEC_NODES',
            'STATIC',
            'DAILY',
            'WEEKLY',
          ],
          {
            aliases: {
              MAINTENANCE: 'MAINT',
              PROMISCUOUS: 'MAGNETIC',
              STATIC_ALLOC: 'STATIC',
              NO_HOLD_JOBS_AFTER: 'NO_HOLD_JOBS_AFTER_END',
            },
            unmodelled: {
              ANY_NODES: 'a reservation of licences for any nodes',
              LICENSE_ONLY: 'a reservation of licences for any nodes',
              FORCE_START: { feature: 'a repeating reservation that starts in the past', affects: 'timing' },
              USER_DELETE: {
                feature: 'deletion of a reservation by its user',
                affects: 'timing',
                appliesTo: usesUserRights,
              },
              HOURLY: RECURRING,
              WEEKDAY: RECURRING,
              WEEKEND: RECURRING,
              PURGE_COMP: { feature: 'ending a reservation once it is idle', affects: 'timing' },
              REPLACE: REPLACING,
              REPLACE_DOWN: REPLACING,
              TIME_FLOAT: 'a floating reservation',
            },
          },
        ),
      ),
      default: [],
      description: 'How it treats jobs and other reservations',
    },
  },
  inert: { 'free text': 'Comment' },
  unmodelled: {
    AllowedPartitions: { feature: 'access to a reservation by partition' },
    BurstBuffer: { feature: 'reserving burst buffers' },
    CoreCnt: PART_OF_NODE,
    CoreCount: PART_OF_NODE,
    CPUCnt: PART_OF_NODE,
    CPUCount: PART_OF_NODE,
    Features: { feature: "choosing a reservation's nodes by feature" },
    MaxStartDelay: { feature: 'letting jobs run into a reservation', affects: 'timing' },
    QOS: { feature: 'access to a reservation by QOS' },
    TRES: { feature: 'reserving by TRES' },
    TRESPerNode: PART_OF_NODE,
  },
  // scontrol prints the nodes that were chosen, so the request that chose them no longer matters.
  derived: 'CoreCnt CoreIDs Duration Features NodeCnt NodeName ReservationName State TRES Watts',
});
