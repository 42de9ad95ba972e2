import type { ModelInfo, PackInfo } from "../../worker/library.ts";
import { Shelf } from "./shelf.ts";

export const packs = new Shelf<PackInfo>("packs", (client, file) =>
  client.library.describePack(file),
);

/** With none active, the bundled model scores. */
export const models = new Shelf<ModelInfo>("models", (client, file) =>
  client.library.describeModel(file),
);

export const restoreLibrary = () => Promise.all([packs.restore(), models.restore()]);
