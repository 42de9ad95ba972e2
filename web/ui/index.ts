export { Badge, Card, Facts, Field, Notice, Progress, type Tone } from "./elements.tsx";
export { download, DropZone, FileButton } from "./files.tsx";
export { bytes, count, duration, plural } from "./format.ts";
export { Plot } from "./plot.tsx";
export { TaskStatus, useTask, type Task } from "./task.tsx";
