// Written by guardrails install. It hands Amp's tool calls to the guard.
import { audit, consult } from "./consult.ts";

type Amp = { on(type: string, handler: (event: object) => object | undefined): void };

export default function commandGuard(amp: Amp): void {
  for (const type of audit ? ["tool.call", "tool.result", "session.start"] : ["tool.call"]) {
    amp.on(type, (event) => {
      const message = consult("amp", () => ({ ...event, output: undefined, type }));
      if (type !== "tool.call") return undefined;
      // A plugin's "allow" is no objection: Amp still asks the other plugins and its permission rules.
      return message ? { action: "reject-and-continue", message } : { action: "allow" };
    });
  }
}
