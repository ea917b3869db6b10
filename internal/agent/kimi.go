package agent

import (
	"fmt"

	"github.com/guardrails/guardrails/internal/edit"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Kimi Code, as observed on 2.11.1.
var kimi = Agent{
	ID: "kimi", Name: "Kimi Code", Program: "kimi",
	Variables: []string{"KIMI_CODE_HOME"},
	Dir:       func(h host.Host) string { return h.Folder("KIMI_CODE_HOME", ".kimi-code") },

	// An entry without a matcher sees every tool.
	Wire: func(s Setup) []wire.Wire {
		hooks := s.hooks(wire.TOML(s.file("config.toml")), func(event, command string) edit.Object {
			return object("event", event, "command", command, "timeout", timeoutSeconds)
		})
		hooks.OneList = true
		return []wire.Wire{hooks}
	},

	Dialect: Dialect{
		Keys: commonKeys, Events: claudeEvents,
		Tools: []Tool{
			{Name: "Bash", Kind: Shell, Text: "command", Dir: "cwd"},
			{Name: "Read", Kind: Reads, Path: "path"},
			{Name: "Grep", Kind: Searches, Path: "path"},
			{Name: "Write", Kind: Writes, Path: "path", Text: "content"},
			{Name: "Edit", Kind: Writes, Path: "path", Text: "new_string"},
			{Name: "ReadMediaFile", Kind: Reads, Path: "path"},
			{Name: "Agent", Kind: Acts}, {Name: "AgentSwarm", Kind: Acts},
		},
		Deny:     exitTwo,
		SendBack: func(reason string) Answer { return exitTwo(nil, reason) },
	},
	Inspect: inspectKimi,
	Probe: Probe{
		Shell: func(command string) ToolCall { return ToolCall{"Bash", object("command", command)} },
		Scripted: func(l *Launch) {
			l.setenv("KIMI_CODE_HOME=" + l.linkAllBut("kimi", "mcp.json"))
			l.setenv("KIMI_MODEL_NAME="+ScriptedModel, "KIMI_MODEL_PROVIDER_TYPE=openai", "KIMI_MODEL_BASE_URL="+l.URL+"/v1",
				"KIMI_MODEL_API_KEY=dummy", "KIMI_DISABLE_TELEMETRY=1", "KIMI_CODE_NO_AUTO_UPDATE=1")
			l.Args = []string{"-p", l.Prompt}
		},
		Live: func(prompt string) []string { return []string{"-p", prompt} },
	},

	Evidence: RealCLI, Tested: "2.11.1",
	Escapes: "`!` commands",
}

// inspectKimi checks every entry, since one that is invalid voids them all.
func inspectKimi(in *Inspection) {
	doc := load(wire.TOML(in.file("config.toml")))
	for i := range doc.list("hooks") {
		entry := doc.object("hooks", i)
		for _, key := range doc.keys("hooks", i) {
			if !oneOf(key, "event matcher command timeout") {
				in.invalid(doc, fmt.Sprintf("has the unknown key %q", key), "hooks", i)
			}
		}
		timeout, _ := entry["timeout"].(float64)
		switch {
		case !oneOf(entry["event"], kimiEvents):
			in.invalid(doc, "names no event that Kimi Code knows", "hooks", i)
		case !isString(entry["command"]) || entry["command"] == "" || (entry["matcher"] != nil && !isString(entry["matcher"])):
			in.invalid(doc, "has a command or a matcher that is not text", "hooks", i)
		case entry["timeout"] != nil && (!isWhole(timeout) || timeout < 1 || timeout > 600):
			in.invalid(doc, "has a timeout outside 1 to 600 whole seconds", "hooks", i)
		}
	}
	policy := load(wire.TOML("/etc/kimi/code/policy.toml"))
	in.offIf(policy, true, "hooks", "allow_managed_only")
	in.offIfListed(policy, []string{"PreToolUse"}, "hooks", "disabled")
}

const kimiEvents = "PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionResult UserPromptSubmit UserPromptQueued " +
	"TurnStarted Stop StopFailure Interrupt SessionStart SessionEnd SessionHeartbeat SubagentStart SubagentStop TaskStarted " +
	"PreCompact PostCompact Notification"
