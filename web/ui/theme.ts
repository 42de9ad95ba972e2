import { effect, signal } from "@preact/signals";

const systemDark = matchMedia("(prefers-color-scheme: dark)");

/** Follows the system until the user chooses. */
export const dark = signal(systemDark.matches);
systemDark.addEventListener("change", ({ matches }) => (dark.value = matches));
effect(() => {
  document.documentElement.dataset.theme = dark.value ? "dark" : "light";
});
