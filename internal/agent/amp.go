package agent

import (
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Amp, from its plugin API; the adapter was seen to load. A permission
// delegate would not do: it cannot abstain, so it would approve commands.
var amp = Agent{
	ID: "amp", Name: "Amp", Program: "amp",
	Variables: []string{"XDG_CONFIG_HOME"},
	Dir:       func(h host.Host) string { return h.Config("amp") },

	Wire:      func(s Setup) []wire.Wire { return []wire.Wire{s.adapter("amp.ts", s.file(ampFile))} },
	Own:       []string{ampFile},
	InProject: ".amp",

	Dialect: Dialect{
		Keys:   Keys{Event: "type", Tool: "tool", Input: "input", Dir: "cwd", Session: "thread.id", Call: "toolUseID", Error: "error"},
		Events: []EventName{{"tool.call", BeforeTool}, {"tool.result", AfterTool}, {"session.start", Start}},
		Tools: []Tool{
			{Name: "Bash", Kind: Shell, Text: "cmd command", Dir: "cwd"},
			{Name: "shell_command", Kind: Shell, Text: "command cmd", Dir: "workdir"},
			{Name: "async_shell_command", Kind: Shell, Text: "command cmd", Dir: "workdir", Optional: true},
			{Name: "Read", Kind: Reads, Path: "path"},
			{Name: "create_file", Kind: Writes, Path: "path", Text: "content"},
			{Name: "edit_file", Kind: Writes, Path: "path", Text: "new_str"},
			{Name: "apply_patch", Kind: Patches, Text: "patchText"},
			{Name: "Task", Kind: Acts},
		},
		Deny: exitTwo,
	},
	Inspect: func(in *Inspection) {
		if in.Getenv("PLUGINS") == "off" {
			in.report("PLUGINS is off, which switches the guard off", "unset PLUGINS")
		}
	},
	Probe: Probe{
		Live: func(prompt string) []string { return []string{"--dangerously-allow-all", "-x", prompt} },
		Loads: func(s Setup) []string {
			return []string{"plugins", "exec", s.file(ampFile), "session.start", "--data", "{}"}
		},
	},

	Evidence: Loads, Tested: "0.0.1790142911",
	Escapes: "an earlier plugin that modifies the call; subagents and typed commands are untested",
}

const ampFile = "plugins/command-guard.ts"
