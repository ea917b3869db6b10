package agent

import (
	"cmp"
	"slices"

	"github.com/guardrails/guardrails/internal/edit"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Qwen Code, as observed on 0.24.4.
var qwen = Agent{
	ID: "qwen", Name: "Qwen Code", Program: "qwen",
	Variables: []string{"QWEN_HOME", "QWEN_CODE_SYSTEM_SETTINGS_PATH"},
	Dir:       func(h host.Host) string { return h.Folder("QWEN_HOME", ".qwen") },

	// Qwen rewrites settings that lack $version.
	Wire: func(s Setup) []wire.Wire {
		hooks := s.groups(s.file("settings.json"), timeoutSeconds)
		return []wire.Wire{hooks, wire.Version{Config: hooks.Config, Key: "$version", Number: 4, NewOnly: true}}
	},
	InProject: ".qwen",

	Dialect: Dialect{
		Keys: commonKeys, Events: claudeEvents,
		Tools: []Tool{
			{Name: "run_shell_command", Kind: Shell, Text: "command", Dir: "directory"},
			{Name: "monitor", Kind: Shell, Text: "command", Dir: "directory"},
			{Name: "read_file", Kind: Reads, Path: "file_path absolute_path"},
			{Name: "grep_search", Kind: Searches, Path: "path"},
			{Name: "write_file", Kind: Writes, Path: "file_path", Text: "content"},
			{Name: "edit", Kind: Writes, Path: "file_path", Text: "new_string"},
			{Name: "notebook_edit", Kind: Writes, Path: "notebook_path", Text: "new_source"},
			{Name: "agent", Kind: Acts}, {Name: "task", Kind: Acts},
		},
		Deny: exitTwo, Brief: addContext, SendBack: decideBlock,
	},
	Inspect: func(in *Inspection) {
		in.offIfSet("QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE")
		docs := loadJSON(in.file("settings.json"), cmp.Or(in.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), "/etc/qwen-code/settings.json"),
			"/Library/Application Support/QwenCode/settings.json")
		in.droppedOn(docs[0], edit.TrailingComma)
		for _, doc := range slices.Concat(docs, in.inProjects(".qwen/settings.json")) {
			in.offIf(doc, true, "disableAllHooks")
		}
	},
	Probe: Probe{
		Shell: func(command string) ToolCall { return ToolCall{"run_shell_command", object("command", command)} },
		Scripted: func(l *Launch) {
			l.setenv("QWEN_HOME="+l.mirror(l.Config, "qwen", "settings.json"), "QWEN_CODE_NO_RELAUNCH=true", "QWEN_USAGE_STATISTICS_ENABLED=false")
			l.Args = []string{"--auth-type", "openai", "--openai-base-url", l.URL + "/v1", "--openai-api-key", "dummy",
				"-m", ScriptedModel, "--allowed-mcp-server-names", "none", "-p", l.Prompt}
			l.Approve = []string{"--yolo"}
		},
		Live: func(prompt string) []string { return []string{"--yolo", "-p", prompt} },
	},

	Evidence: RealCLI, Tested: "0.24.4",
	Escapes: "`!` commands; `--bare`, `--safe-mode`; a project's `disableAllHooks`",
}
