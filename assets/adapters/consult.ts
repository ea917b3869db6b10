import { spawnSync } from "node:child_process";

const script: string = "@SCRIPT@";
export const audit: boolean = Boolean("@AUDIT@");

/** Returns the guard's objection to an event. A failure here lets the call through. */
export function consult(agent: string, event: () => object): string | undefined {
  try {
    const answer = spawnSync(script, [agent], {
      input: JSON.stringify(event()),
      encoding: "utf8",
      timeout: 5000,
      killSignal: "SIGKILL",
    });
    if (answer.status === 2) return answer.stderr.trim() || undefined;
    if (answer.stderr) console.error(answer.stderr.trim());
    else if (answer.error) throw answer.error;
  } catch (error) {
    console.error(`guardrails: this call was not checked: ${error}`);
  }
  return undefined;
}
