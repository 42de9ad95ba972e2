export const count = (value: number) => value.toLocaleString("en");

/** "1 variant", "2,000 variants". */
export const plural = (value: number, noun: string) =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export function bytes(size: number): string {
  const units = ["bytes", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(size, 1)) / 3), units.length - 1);
  return `${Number((size / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

export function duration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const sentence = (words: string) => words.charAt(0).toUpperCase() + words.slice(1);

export function signed(value: number, places = 2): string {
  const size = Math.abs(value).toFixed(places);
  return `${Number(size) === 0 ? "" : value < 0 ? "−" : "+"}${size}`;
}

/** Such as 2025-01-31, in the local time zone. */
export const day = (time = Date.now()) => new Date(time).toLocaleDateString("sv");
