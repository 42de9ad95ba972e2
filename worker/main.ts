// Every worker runs this script. What it does depends on which services the page calls.
import { expose } from "comlink";
import { building } from "./building.ts";
import { classifications } from "./classifications.ts";
import { start, useProfiles } from "./core.ts";
import { downloads } from "./downloads.ts";
import { library } from "./library.ts";
import { ranking } from "./ranking.ts";
import { results } from "./results.ts";
import { scoring } from "./scoring.ts";
import { site } from "./site.ts";
import { spreadsheet } from "./spreadsheet.ts";
import { keys, ledgers, studies } from "./study.ts";
import { training } from "./training.ts";

const services = {
  building,
  classifications,
  core: { start, useProfiles },
  downloads,
  keys,
  ledgers,
  library,
  ranking,
  results,
  scoring,
  site,
  spreadsheet,
  studies,
  training,
};

export type Services = typeof services;

expose(services);
