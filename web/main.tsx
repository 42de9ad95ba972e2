import { render } from "preact";
import coreAddress from "../build/wasm/core.wasm?url";
import { compileCore } from "./workers.ts";
import { App } from "./app.tsx";
import { restoreLibrary, sealLibrary } from "./data/library.ts";
import { kiosk, sealKiosk } from "./kiosk.ts";
import "./styles/base.css";
import "./styles/components.css";
import { Notice } from "./ui/index.ts";

const root = document.getElementById("app") as HTMLElement;

try {
  if (location.protocol !== "file:" && !document.getElementById("core")) {
    // Without it the page still works, but not offline. Browsers offer it on HTTPS and loopback.
    await navigator.serviceWorker?.register("./offline.js").catch(() => undefined);
  }
  await compileCore(coreAddress);
  if (kiosk) sealKiosk();
  await restoreLibrary();
  if (kiosk) sealLibrary();
  render(<App />, root);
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
