import { useLayoutEffect, useRef } from "preact/hooks";
import { address } from "../address.ts";
import "./help.css";

export interface ManualPage {
  name: string;
  title: string;
  html: string;
}

/** The build supplies this, from docs/. */
declare const MANUAL: ManualPage[];
const pages = MANUAL;

/** A page's address is #help/NAME, and a heading's is #help/NAME/HEADING. */
export function HelpScreen() {
  const [screen, name] = address.value.split("/");
  const last = useRef(pages[0]);
  const page = (last.current = pages.find((each) => each.name === name) ?? last.current);
  const article = useRef<HTMLElement>(null);

  // The browser looked for the heading before it was drawn.
  useLayoutEffect(() => {
    if (screen !== "help") return;
    const place = document.getElementById(address.value) ?? article.current;
    place?.scrollIntoView();
    // The link that led here has gone with its page.
    if (!place || document.activeElement !== document.body) return;
    place.tabIndex = -1;
    place.focus({ preventScroll: true });
  }, [address.value]);

  return (
    <>
      <nav aria-label="Manual">
        {pages.map((each) => (
          <a
            key={each.name}
            href={`#help/${each.name}`}
            aria-current={each === page ? "page" : undefined}
          >
            {each.title}
          </a>
        ))}
      </nav>
      <article ref={article} dangerouslySetInnerHTML={{ __html: page?.html ?? "" }} />
    </>
  );
}
