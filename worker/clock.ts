// A worker of its own, whose timers wait neither on training nor on a hidden tab, where browsers
// slow the page's to one a minute.
import { expose } from "comlink";

const clock = {
  pause: (milliseconds: number) =>
    new Promise<void>((resolve) => setTimeout(resolve, milliseconds)),
};

export type Clock = typeof clock;

expose(clock);
