import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { historyStep } from "../address.ts";
import { Card, count, FileButton, Notice, TaskStatus, useTask } from "../ui/index.ts";
import { CreateStudy } from "./create.tsx";
import { demonstration, DemonstrationCard, DemonstrationView } from "./demonstration.tsx";
import { offersDemonstration } from "./demonstration.tsx";
import "./federate.css";
import { KeyCard, NewKey } from "./key.tsx";
import { AwaitedLedger, LedgerCard } from "./ledger.tsx";
import { addStudy, refresh, sessions, site, type Site } from "./site.ts";
import { State, StudyView } from "./study.tsx";

/** `study` is a fingerprint. With neither it nor `creating`, the lists are shown. */
interface View {
  creating?: boolean;
  study?: string;
}

const shown = signal<View>({});
const step = historyStep("study", () => (shown.value = {}));

function go(view: View) {
  step.enter();
  shown.value = view;
}

function Studies({ of: site }: { of: Site }) {
  const task = useTask();
  const open = ([file]: [File, ...File[]]) =>
    task.run(`Opening ${file.name}`, async () => go({ study: await addStudy(site.key, file) }));
  const actions = (
    <>
      <button onClick={() => go({ creating: true })}>Create a study</button>
      <FileButton primary label="Open an invitation" onFiles={open} />
    </>
  );
  return (
    <Card title="Studies" actions={actions}>
      <TaskStatus task={task} />
      {site.studies.length === 0 ? (
        <p class="muted">
          None yet. Send your public key to a study's creator and open the invitation that comes
          back, or collect the others' public keys and create a study yourself.
        </p>
      ) : (
        <table class="plain studies">
          <thead>
            <tr>
              <th>Study</th>
              <th>State</th>
              <th class="number">Members</th>
              <th class="number">ε</th>
              <th>Deadline</th>
            </tr>
          </thead>
          <tbody>
            {site.studies.map((study) => {
              const { name, fingerprint, members, epsilon, deadline } = study.terms;
              return (
                <tr key={fingerprint}>
                  <td>
                    <button class="quiet" onClick={() => go({ study: fingerprint })}>
                      {name}
                    </button>
                  </td>
                  <td>
                    <State study={study} session={sessions.value[fingerprint]} />
                  </td>
                  <td class="number">{count(members.length)}</td>
                  <td class="number">{epsilon ?? "No noise"}</td>
                  <td>{deadline}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
    </Card>
  );
}

function Lists({ of: site }: { of: Site | null }) {
  return (
    <>
      <p class="muted">
        In a study, three or more institutions train one model together. Each keeps its variants,
        and sends only encrypted updates to an aggregator that cannot read them.
      </p>
      {site ? (
        <>
          <AwaitedLedger site={site} />
          <Studies of={site} />
          <div class="columns">
            <KeyCard of={site.key} />
            <LedgerCard of={site} />
          </div>
        </>
      ) : (
        <NewKey />
      )}
      {offersDemonstration && <DemonstrationCard />}
    </>
  );
}

function Views({ of: site }: { of: Site | null }) {
  const view = shown.value;
  const study = site?.studies.find(({ terms }) => terms.fingerprint === view.study);
  const onBack = step.leave;
  if (demonstration.value) return <DemonstrationView {...demonstration.value} />;
  if (site && study) {
    return <StudyView key={view.study} created={!!view.creating} {...{ site, study, onBack }} />;
  }
  if (site && view.creating && !view.study) {
    const onCreated = (made: string) => (shown.value = { creating: true, study: made });
    return <CreateStudy signer={site.key} {...{ onBack, onCreated }} />;
  }
  return <Lists of={site} />;
}

export function FederateScreen() {
  const [failure, setFailure] = useState("");
  useEffect(() => {
    if (!isSecureContext) return;
    const read = () =>
      void refresh().then(
        () => setFailure(""),
        (error) => setFailure(String(error)),
      );
    read();
    addEventListener("focus", read);
    return () => removeEventListener("focus", read);
  }, []);
  if (!isSecureContext) {
    return (
      <Notice tone="danger" title="Studies need a secure page">
        Anyone on the network can alter a page that comes over plain HTTP. Open this one over HTTPS,
        or from the file varfed.html.
      </Notice>
    );
  }
  return (
    <>
      {failure && (
        <Notice tone="danger" title="This site's key and ledger cannot be read">
          Studies need this browser to keep them. {failure}
        </Notice>
      )}
      {site.value !== undefined && <Views of={site.value} />}
    </>
  );
}
