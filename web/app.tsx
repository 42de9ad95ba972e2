import { computed, effect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { address } from "./address.ts";
import { models, packs } from "./data/library.ts";
import { choice } from "./data/offers.ts";
import { clearings, clearKiosk, idleMinutes, kiosk } from "./kiosk.ts";
import { profilesState } from "./profiles.ts";
import { screens } from "./screens.ts";
import { Notice, Progress } from "./ui/index.ts";
import { dark } from "./ui/theme.ts";

const offered = screens.filter((screen) => !(kiosk && screen.connects));
const current = computed(
  () => offered.find(({ id }) => id === address.value.split("/")[0])?.id ?? "score",
);

// A file dropped beside a drop zone would otherwise be opened, and its path kept in the history.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

effect(() => {
  document.title = `${offered.find(({ id }) => id === current.value)?.title} · varfed`;
});

function Header() {
  const pack = choice.value?.pack ?? packs.active.value;
  return (
    <header class="masthead">
      <span class="brand">varfed</span>
      <nav aria-label="Screens">
        {offered.map(({ id, title }) => (
          <a key={id} href={`#${id}`} aria-current={id === current.value ? "page" : undefined}>
            {title}
          </a>
        ))}
      </nav>
      <a class="in-use" href="#data">
        <span>
          {pack
            ? `${pack.info.build || "Pack"}${pack.info.partial ? ", partial" : ""} · ${pack.name}`
            : "No pack"}
        </span>
        <span>{models.active.value?.name ?? "Bundled model"}</span>
      </a>
      {kiosk && (
        <button onClick={clearKiosk} title={`Also after ${idleMinutes} idle minutes`}>
          Clear kiosk
        </button>
      )}
      <button class="quiet" onClick={() => (dark.value = !dark.value)}>
        {dark.value ? "Light" : "Dark"}
        <span class="unseen"> colours</span>
      </button>
    </header>
  );
}

/** Says why scoring has to wait, on a first visit. */
export function ProfilesNotice() {
  if (profilesState.value === "stored") return null;
  if (profilesState.value === "fetching") return <Progress label="Loading the protein profiles" />;
  return (
    <Notice tone="warning" title="The protein profiles have not arrived">
      Scoring needs them, and will go on when they come. Check the connection to this page's
      address. They are fetched once, and then kept for use offline.
    </Notice>
  );
}

export function App() {
  const shown = useRef(new Set<string>()).current.add(current.value);
  return (
    <>
      <Header />
      <main key={clearings.value}>
        <ProfilesNotice />
        {offered.map(({ id, title, View }) => (
          <div key={id} class={`screen ${id}-screen`} hidden={id !== current.value}>
            <h1 class="unseen">{title}</h1>
            {shown.has(id) && <View />}
          </div>
        ))}
      </main>
    </>
  );
}
