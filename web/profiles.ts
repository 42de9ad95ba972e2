// Gets the protein profiles, which are too large for the page's start. They are fetched whole, so
// that the host learns nothing of a patient's genes.
import { signal } from "@preact/signals";
import address from "../models/human.vfprofiles?url";
import { keptProfiles } from "./kept-profiles.ts";

/** The build supplies this. */
declare const PROFILES_INTEGRITY: string;

const retryMilliseconds = 5000;

export const profilesState = signal<"stored" | "fetching" | "unreachable">("stored");

function unzip(base64: string): Promise<Blob> {
  const letters = atob(base64);
  const zipped = new Uint8Array(letters.length);
  for (let place = 0; place < letters.length; place++) zipped[place] = letters.charCodeAt(place);
  const bytes = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(bytes).blob();
}

/** A file that the single-file page carries inside itself. */
export function embeddedFile(id: string): Promise<Blob> | undefined {
  const base64 = document.getElementById(id)?.textContent;
  return base64 ? unzip(base64) : undefined;
}

const fetchProfiles = () =>
  keptProfiles(address, PROFILES_INTEGRITY, {
    onFetch: () => profilesState.value === "stored" && (profilesState.value = "fetching"),
  });

async function load(): Promise<File> {
  for (;;) {
    try {
      const bytes = await (embeddedFile("profiles") ?? fetchProfiles());
      profilesState.value = "stored";
      return new File([bytes], "The file of protein profiles");
    } catch {
      profilesState.value = "unreachable";
      await new Promise((resolve) => setTimeout(resolve, retryMilliseconds));
    }
  }
}

let loading: Promise<File> | undefined;

/** Waits for as long as it takes: no score is made without them. All workers share the one File. */
export const profiles = () => (loading ??= load());
