import type { ComponentType } from "preact";
import { DataScreen } from "./data/screen.tsx";
import { FederateScreen } from "./federate/screen.tsx";
import { HelpScreen } from "./help/screen.tsx";
import { ScoreScreen } from "./score/screen.tsx";
import { TrainScreen } from "./train/screen.tsx";

export interface Screen {
  /** Its address is #id. */
  id: string;
  title: string;
  /** Stays mounted once shown, so its state and its work outlive a visit to another screen. */
  View: ComponentType;
  /** Such a screen is left out of the kiosk. */
  connects?: boolean;
}

export const screens: Screen[] = [
  { id: "score", title: "Score", View: ScoreScreen },
  { id: "train", title: "Train", View: TrainScreen },
  { id: "federate", title: "Federate", View: FederateScreen, connects: true },
  { id: "data", title: "Data", View: DataScreen },
  { id: "help", title: "Help", View: HelpScreen },
];
