// Renders the manual for the page's Help screen, from the Markdown in docs/.
import { readFileSync } from "node:fs";
import Slugger from "github-slugger";
import { Marked } from "marked";
import type { ManualPage } from "../web/help/screen.tsx";

/** In the order of the screen's list. The other pages of docs/ are for programmers. */
const names = [
  "guide",
  "results",
  "training",
  "studies",
  "threat-model",
  "aggregator",
  "hosting",
  "packs",
  "reference",
  "glossary",
];

function render(name: string): ManualPage {
  // Headings get the anchors that GitHub gives them, so one link serves in both places.
  const slugger = new Slugger();
  let title = name;
  const marked = new Marked({
    walkTokens(token) {
      // A kiosk may load nothing, and varfed.html has nothing beside it.
      if (token.type !== "image") return;
      token.href = `data:image/webp;base64,${readFileSync(`docs/${token.href}`, "base64")}`;
    },
    renderer: {
      heading({ tokens, text, depth }) {
        if (depth === 1) title = text;
        const [tag, id] = [`h${depth + 1}`, `help/${name}/${slugger.slug(text)}`];
        return `<${tag} id="${id}">${this.parser.parseInline(tokens)}</${tag}>`;
      },
      link({ tokens, href }) {
        const words = this.parser.parseInline(tokens);
        const [file, anchor] = href.split("#");
        const page = file ? names.find((other) => file === `${other}.md`) : name;
        // Any other link would lead out of the page, and so out of a kiosk.
        if (page) return `<a href="#help/${page}${anchor ? `/${anchor}` : ""}">${words}</a>`;
        return `${words} (<code>${file?.replace("../", "")}</code>)`;
      },
    },
  });
  const html = marked.parse(readFileSync(`docs/${name}.md`, "utf8"), { async: false });
  return { name, title, html };
}

export const renderManual = (): ManualPage[] => names.map(render);
