// Drives a site as core/federate/site.hpp asks: what a step stores is stored before it sends.
import { transfer } from "comlink";
import type { Client } from "../workers.ts";
import type { Status, Step } from "../../worker/site.ts";

export const isOver = ({ phase }: Status) => phase === "finished" || phase === "stopped";

/** Returns when the study is over at this site. If `keep` throws, its step is never sent. */
export async function attend(
  site: Client["site"],
  link: Client["link"],
  address: string,
  keep: (step: Step) => Promise<void>,
): Promise<void> {
  async function converse() {
    let message = await link.exchange([]);
    while (message) {
      const step = await site.receive(transfer(message, [message.buffer]));
      await keep(step);
      const buffers = step.send.map(({ buffer }) => buffer);
      const answers = transfer(step.send, buffers);
      if (step.hangUp || isOver(step.status)) return link.hangUp(answers);
      message = await link.exchange(answers);
    }
  }

  for (let wait = 0; ;) {
    await link.connect(address, wait);
    await converse();
    const step = await site.disconnected();
    await keep(step);
    if (isOver(step.status)) return;
    wait = step.wait;
  }
}
