package hook

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/guardrails/guardrails/internal/agent"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/secret"
	"github.com/guardrails/guardrails/internal/state"
)

// maxLoggedInput bounds one line of the log.
const maxLoggedInput = 4 << 10

func (c *call) firing() state.Firing {
	e := c.event
	input := e.Call.Scripts // not the raw input, whose description changes from one try to the next
	if input == nil {
		input = []string{e.Input.Raw}
	}
	return state.Firing{
		Time: c.started, Conversation: clip(e.Session), Call: clip(e.CallID), Entry: clip(strings.TrimSpace(c.entry + " " + e.Name)),
		Digest: state.Digest(append([]string{host.Resolve(c.Dir)}, input...)...),
	}
}

// audit logs what is logged only under audit = "all".
func (c *call) audit(outcome string) {
	if c.settings.AuditAll {
		c.log(outcome, "", "")
	}
}

// log never changes the verdict: a failure is only a warning.
func (c *call) log(outcome, rule, reason string) {
	e := c.event
	r := state.Record{
		Firing: c.firing(), Agent: cmp.Or(e.Agent.ID, c.entry, "unknown"), Event: string(e.Moment), Tool: clip(e.Tool), Dir: clip(c.Dir),
		Input: clip(describe(e)), Outcome: outcome, Rule: rule, Reason: reason, Duration: float64(e.Milliseconds),
	}
	if e.Moment == agent.BeforeTool {
		r.Duration = float64(time.Since(c.started).Microseconds()) / 1000
	}
	c.warn(state.Append(c.Host, r))
}

func (c *call) logFault(cause string) {
	c.warn(state.Append(c.Host, state.Record{
		Firing: state.Firing{Time: c.started, Digest: state.Digest(cause)},
		Agent:  cmp.Or(c.event.Agent.ID, "unknown"), Event: string(c.event.Moment), Outcome: state.Faulted, Reason: clip(cause),
	}))
}

// describe gives a call's input for the log. What is written to files stays out of it.
func describe(e *agent.Event) string {
	parts := slices.Clone(e.Call.Scripts)
	for _, file := range e.Call.Files {
		parts = append(parts, file.Path)
	}
	for _, text := range e.Call.Patches {
		for line := range strings.Lines(text) {
			if strings.HasPrefix(line, "*** ") && strings.Contains(line, ": ") {
				parts = append(parts, strings.TrimSpace(line[4:]))
			}
		}
	}
	if parts == nil && e.Kind != agent.Patches {
		return e.Input.Raw
	}
	return strings.Join(parts, "\n")
}

// clip redacts far past where it cuts, so that no cut hides a secret from the detectors.
func clip(text string) string {
	text = secret.Redact(text[:min(len(text), 64*maxLoggedInput)])
	if len(text) > maxLoggedInput {
		return strings.ToValidUTF8(text[:maxLoggedInput], "") + "…"
	}
	return text
}
