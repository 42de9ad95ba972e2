import { render } from "preact";
import coreAddress from "../build/wasm/core.wasm?url";
import { compileCore } from "./workers.ts";
import { App, ProfilesNotice } from "./app.tsx";
import { builtInOntology } from "./case/ontology.ts";
import { KioskPacks } from "./data/get.tsx";
import { restoreLibrary, sealLibrary } from "./data/library.ts";
import { readOffers } from "./data/offers.ts";
import { kiosk, sealKiosk } from "./kiosk.ts";
import { profiles } from "./profiles.ts";
import "./styles/base.css";
import "./styles/components.css";
import { keepFocusIn } from "./ui/focus.ts";
import { Notice } from "./ui/index.ts";

const root = document.getElementById("app") as HTMLElement;
keepFocusIn(root);

try {
  if (location.protocol !== "file:" && !document.getElementById("core")) {
    readOffers();
    // Without it the page still works, but not offline. Browsers offer it on HTTPS and loopback.
    await navigator.serviceWorker?.register("./offline.js").catch(() => undefined);
  }
  await compileCore(coreAddress);
  await restoreLibrary();
  if (kiosk) {
    render(
      <main>
        <ProfilesNotice />
      </main>,
      root,
    );
    await Promise.allSettled([profiles(), builtInOntology()]);
    await new Promise<void>((done) => render(<KioskPacks onDone={done} />, root));
    sealLibrary();
    sealKiosk();
  }
  render(<App />, root);
  void Promise.allSettled([profiles(), builtInOntology()]);
} catch (error) {
  render(
    <main>
      <Notice tone="danger" title="varfed could not start">
        It needs a recent Chrome, Edge or Firefox. {String(error)}
      </Notice>
    </main>,
    root,
  );
}
