package agent

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
		Deny: exitTwo, Ask: askPermission, Brief: addContext, StartsAgain: true, SendBack: decideBlock,
	},
	Inspect: inspectQwen,
	Probe: Probe{
		Shell:    func(command string) ToolCall { return ToolCall{"run_shell_command", object("command", command)} },
		Scripted: launchQwen,
		Live:     func(prompt string) []string { return []string{"--yolo", "-p", prompt} },
	},

	Evidence: RealCLI, Tested: "0.24.4",
	Escapes: "`!` commands; `--bare`, `--safe-mode`; a project's `disableAllHooks`",
}

// launchQwen runs on a mirror without the user's deny rules, which would refuse the probe before any hook.
func launchQwen(l *Launch) {
	home := l.mirror(l.Config, "qwen", "settings.json", ".env")
	settings := wire.JSON(filepath.Join(home, "settings.json"))
	l.omit(settings, "permissions", "deny")
	l.omit(settings, "tools", "exclude")
	l.setenv("QWEN_HOME="+home, "QWEN_CODE_NO_RELAUNCH=true", "QWEN_USAGE_STATISTICS_ENABLED=false")
	l.Args = []string{"--auth-type", "openai", "--openai-base-url", l.URL + "/v1", "--openai-api-key", "dummy",
		"-m", ScriptedModel, "--allowed-mcp-server-names", "none", "-p", l.Prompt}
	l.Approve = []string{"--yolo"}
}

func inspectQwen(in *Inspection) {
	docs := slices.Concat(loadJSON(in.file("settings.json"), cmp.Or(in.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), "/etc/qwen-code/settings.json"),
		"/Library/Application Support/QwenCode/settings.json"), in.inProjects(".qwen/settings.json"))
	for _, doc := range docs {
		in.offIf(doc, true, "disableAllHooks")
	}
	in.droppedOn(docs[0], edit.TrailingComma)
	in.needTextMatchers(docs[0])
	in.offInContainer(docs[0], "QWEN_SANDBOX")

	switches := []string{"QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE"}
	in.offIfSetIn(docs, switches...)
	files := []string{in.file(".env"), in.Path(".env")}
	for _, dir := range in.projects() {
		files = append(files, filepath.Join(dir, ".qwen", ".env"), filepath.Join(dir, ".env"))
	}
	for _, file := range files {
		content, _ := os.ReadFile(file)
		for index, line := range strings.Split(string(content), "\n") {
			line, _, _ = strings.Cut(line, "#")
			name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
			if name = strings.TrimSpace(name); slices.Contains(switches, name) && truthy(strings.Trim(value, ` "'`)) {
				in.report(fmt.Sprintf("%s:%d: %s is set, which switches the guard off", file, index+1, name), "remove that line")
			}
		}
	}
}
