package agent

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Pi, as observed on 1.11.0.
var pi = Agent{
	ID: "pi", Name: "Pi", Program: "pi",
	Variables: []string{"PI_CODING_AGENT_DIR"},
	Dir:       func(h host.Host) string { return h.Folder("PI_CODING_AGENT_DIR", ".pi", "agent") },

	Wire:      func(s Setup) []wire.Wire { return []wire.Wire{s.adapter("pi.ts", s.file(piFile))} },
	Own:       []string{piFile},
	InProject: ".pi",
	Review:    "trust the project when Pi asks",

	Dialect: Dialect{
		Keys: Keys{Event: "type", Tool: "toolName", Input: "input", Dir: "cwd", Session: "sessionId", Call: "toolCallId", Error: "isError"},
		Events: []EventName{
			{"tool_call", BeforeTool}, {"tool_result", AfterTool}, {"session_start", Start},
			{"session_compact", Compact}, {"session_shutdown", End},
		},
		Tools: []Tool{
			{Name: "bash", Kind: Shell, Text: "command"},
			{Name: "powershell", Kind: PowerShell, Text: "command"},
			{Name: "read", Kind: Reads, Path: "path"},
			{Name: "grep", Kind: Searches, Path: "path"},
			{Name: "write", Kind: Writes, Path: "path", Text: "content"},
			{Name: "edit", Kind: Writes, Path: "path", Text: "edits.#.newText newText"},
		},
		Deny: exitTwo,
	},
	Inspect: inspectPi,
	Probe: Probe{
		Shell:    func(command string) ToolCall { return ToolCall{"bash", object("command", command)} },
		Scripted: launchPi,
		Live:     func(prompt string) []string { return []string{"--no-session", "-p", prompt} },
	},

	Evidence: RealCLI, Tested: "1.11.0",
	Escapes: "`!` commands; `--no-extensions`; a later extension that rewrites the call",
}

const piFile = "extensions/command-guard.ts"

func launchPi(l *Launch) {
	provider := object("baseUrl", l.URL+"/v1", "apiKey", "dummy", "api", "openai-completions", "models", []any{object(
		"id", ScriptedModel, "name", ScriptedModel, "reasoning", false, "input", []any{"text"}, "contextWindow", 100000, "maxTokens", 1000,
		"cost", object("input", 0, "output", 0, "cacheRead", 0, "cacheWrite", 0))})
	extension := l.write("provider.js", `export default (pi) => pi.registerProvider("guardrails", `+toJSON(provider)+");\n")
	l.Args = []string{"--offline", "--no-mcp", "--no-session", "-e", extension, "--model", "guardrails/" + ScriptedModel, "-p", l.Prompt}
}

func inspectPi(in *Inspection) {
	adapter := in.file(piFile)
	names := func(pattern string) bool {
		for _, name := range []string{path.Base(piFile), piFile, adapter} {
			if matched, _ := doublestar.Match(strings.TrimPrefix(pattern, "./"), name); matched {
				return true
			}
		}
		return false
	}

	user := load(wire.JSON(in.file("settings.json")))
	for _, item := range user.list("extensions") {
		entry, _ := item.(string)
		if (strings.HasPrefix(entry, "-") && oneOf(strings.TrimPrefix(entry[1:], "./"), piFile)) || entry == "-"+adapter ||
			(strings.HasPrefix(entry, "!") && names(entry[1:]) && !slices.Contains(user.list("extensions"), any("+"+piFile))) {
			in.offIfListed(user, []string{entry}, "extensions")
		}
	}
	for _, doc := range in.inProjects(".pi/settings.json") {
		if slices.Contains(doc.list("extensions"), any(adapter)) { // the exclusion alone does nothing
			in.offIfListed(doc, []string{"-" + adapter}, "extensions")
		}
	}
	for _, name := range []string{".gitignore", ".ignore", ".fdignore"} {
		file := filepath.Join(filepath.Dir(adapter), name)
		content, _ := os.ReadFile(file)
		ignored := false
		for line := range strings.Lines(string(content)) {
			if pattern, keep := strings.CutPrefix(strings.TrimSpace(line), "!"); names(strings.TrimPrefix(pattern, "/")) {
				ignored = !keep
			}
		}
		if ignored {
			in.report(file+" matches the guard's extension, so Pi skips it", "add the line !"+path.Base(piFile))
		}
	}
}
