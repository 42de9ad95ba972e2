// Every worker runs this script. What it does depends on which services the page calls.
import { expose } from "comlink";
import { start } from "./core.ts";
import { library } from "./library.ts";
import { results } from "./results.ts";
import { scoring } from "./scoring.ts";
import { spreadsheet } from "./spreadsheet.ts";

const services = {
  core: { start },
  library,
  results,
  scoring,
  spreadsheet,
};

export type Services = typeof services;

expose(services);
