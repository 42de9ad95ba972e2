// Every worker runs this script. What it does depends on which services the page calls.
import { expose } from "comlink";
import { classifications } from "./classifications.ts";
import { start } from "./core.ts";
import { library } from "./library.ts";
import { results } from "./results.ts";
import { scoring } from "./scoring.ts";
import { spreadsheet } from "./spreadsheet.ts";
import { training } from "./training.ts";

const services = {
  classifications,
  core: { start },
  library,
  results,
  scoring,
  spreadsheet,
  training,
};

export type Services = typeof services;

expose(services);
