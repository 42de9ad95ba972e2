export {
  Badge,
  Card,
  Facts,
  Field,
  Lines,
  Notice,
  PickAndAdd,
  Progress,
  Select,
  SignedBar,
  Tick,
  type Tone,
} from "./elements.tsx";
export { download, DropZone, FileButton } from "./files.tsx";
export { bytes, count, day, duration, plural, sentence, signed } from "./format.ts";
export { className, groupName } from "./names.ts";
export { Plot } from "./plot.tsx";
export { TaskStatus, useTask, type Task } from "./task.tsx";
