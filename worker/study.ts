// Keys, study files and ledgers. Each is the text of the file that the command would write.
import { openClassifications, type Classifications } from "./classifications.ts";
import { core } from "./core.ts";
import { openRanges, readWhole, type FileRef } from "./files.ts";
import type { Bytes } from "./scoring.ts";

export interface PublicKey {
  name: string;
  /** What a .pub file holds. */
  line: string;
  fingerprint: string;
}

/** A secret key under its passphrase. */
export interface Key {
  file: string;
  publicKey: PublicKey;
}

export interface Draft {
  name: string;
  members: { line: string; hasData: boolean }[];
  aggregator: string;
  /** Numbered as in core/features/schema.hpp. */
  classes: number[];
  /** These four are lists with commas between, as the command's options of the same names. */
  groups: string;
  columns: string;
  columnGroups: string;
  categories: string;
  /** As a LearningChoice in core/federate/learning/terms.hpp. */
  learning: Record<string, string | number | boolean | undefined>;
  /** KEY=VALUE, with commas between. */
  settings: string;
  /** Null switches noise off. */
  epsilon: number | null;
  delta: number;
  colluders: number;
  deadline: number;
}

export interface Terms {
  name: string;
  fingerprint: string;
  aggregator: string;
  deadline: string;
  epsilon: number | null;
  members: { name: string; hasData: boolean }[];
  /** This site's place among the members. */
  self: number;
  packs: { build: string; fingerprint: string }[];
  /** The hash of the model that it starts from, unless that is the bundled one or none. */
  start?: string;
  consent: { title: string; lines: string[]; warning: boolean }[];
}

export interface Limits {
  leastCohort: number;
  largestEpsilon: number;
  totalEpsilon: number;
}

export interface LedgerInfo {
  limits: Limits;
  /** Of all the noised studies together. */
  epsilon: number;
  /** The ε of a closed study is what it spent, and of any other what is reserved for it. */
  studies: {
    fingerprint: string;
    name: string;
    agreed: number;
    closed: boolean;
    epsilon: number | null;
  }[];
}

/** What joining a study would do to the ledger. */
export interface Standing {
  /** The site has already agreed, and pays nothing more. */
  resumes: boolean;
  /** It will send no more updates. */
  closed: boolean;
  /** It has already agreed, but its record of the study is lost. */
  paysAgain: boolean;
  total: number;
}

/** What a site is told of its rows before it agrees. */
export interface RowsInUse {
  /** Rows that name no patient, in a study with noise. */
  loneRows: number;
  lines: string[];
  findings: { text: string; level: "note" | "warning" | "stop" }[];
}

/** Above the core's own limit for each of these files. */
const largestFile = 20 << 20;

async function textOf(file: File) {
  if (file.size > largestFile) throw new Error(`${file.name} is too large to be the right file.`);
  return file.text();
}

const describeKey = (file: string, name: string) =>
  JSON.parse(core.describeKey(file, name)) as { publicKey: PublicKey; locked: boolean };
const withPublicKey = (file: string): Key => ({
  file,
  publicKey: describeKey(file, "the key").publicKey,
});

export const keys = {
  create: (name: string, passphrase: string) => withPublicKey(core.newKey(name, passphrase)),

  describeBackup: async (backup: File) => describeKey(await textOf(backup), backup.name),

  restore: async (backup: File, passphrase: string) =>
    withPublicKey(core.restoreKey(await textOf(backup), backup.name, passphrase)),

  readPublic: async (file: File) =>
    JSON.parse(core.describePublicKey(await textOf(file), file.name)) as PublicKey,
};

export const studies = {
  /** The features come from the packs or, with none, from the example. Returns the signed file. */
  async create(
    draft: Draft,
    signer: { key: string; passphrase: string },
    features: { start: FileRef | null; packs: FileRef[]; example: Classifications | null },
  ) {
    const packs = await Promise.all(features.packs.map(openRanges));
    try {
      using example = features.example && (await openClassifications(features.example));
      const start = await readWhole(features.start);
      return core.newStudy(
        JSON.stringify(draft),
        signer.key,
        signer.passphrase,
        packs,
        example,
        start,
      );
    } finally {
      for (const pack of packs) pack[Symbol.dispose]();
    }
  },

  /** Throws unless it is sound, of this release, and has `member` on its roster. */
  async read(invitation: File, member: PublicKey) {
    const file = await textOf(invitation);
    const terms = JSON.parse(core.describeStudy(file, invitation.name, member.line)) as Terms;
    return { file, terms };
  },

  async previewRows(study: string, data: Classifications, start: FileRef | null) {
    using rows = await openClassifications(data);
    return JSON.parse(core.previewRows(study, rows, await readWhole(start))) as RowsInUse;
  },
};

/** A key that has agreed to nothing has the ledger "". */
export const ledgers = {
  describe: (ledger: string, owner: PublicKey) =>
    JSON.parse(core.describeLedger(ledger, owner.line)) as LedgerInfo,

  /** Merges the two. Throws if the saved one is another key's. */
  restore: async (ledger: string, owner: PublicKey, saved: File) =>
    core.restoreLedger(ledger, owner.line, await textOf(saved), saved.name),

  withLimits: (ledger: string, owner: PublicKey, limits: Limits) =>
    core.ledgerWithLimits(ledger, owner.line, JSON.stringify(limits)),

  /** Throws if the site cannot join the study. */
  preview: (ledger: string, owner: PublicKey, study: string, record: Bytes) =>
    JSON.parse(core.previewLedger(ledger, owner.line, study, record, Date.now())) as Standing,

  withdraw: (ledger: string, owner: PublicKey, study: string, record: Bytes) =>
    core.withdraw(ledger, owner.line, study, record),
};
