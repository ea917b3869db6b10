package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardrails/guardrails/internal/edit"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Gemini CLI, as observed on 0.72.0.
var gemini = Agent{
	ID: "gemini", Name: "Gemini CLI", Program: "gemini",
	Variables: []string{"GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_TRUSTED_FOLDERS_PATH"},
	Dir:       geminiHome,
	Signs: func(h host.Host) bool { // Antigravity keeps its files in the same folder
		entries, err := os.ReadDir(geminiHome(h))
		return err == nil && (len(entries) == 0 || slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
			return entry.Name() != "config" && !strings.HasPrefix(entry.Name(), "antigravity")
		}))
	},

	Wire:      func(s Setup) []wire.Wire { return []wire.Wire{geminiHooks(s)} },
	InProject: ".gemini",
	Review:    "trust the folder when Gemini CLI asks",

	Dialect: Dialect{
		Keys: commonKeys,
		// PreCompress is left out: it fires before every request, compressed or not.
		Events: []EventName{
			{"BeforeTool", BeforeTool}, {"SessionStart", Start}, {"AfterAgent", Stop}, {"AfterTool", AfterTool}, {"SessionEnd", End},
		},
		Tools: []Tool{
			{Name: "run_shell_command", Kind: Shell, Text: "command", Dir: "dir_path"},
			{Name: "read_file", Kind: Reads, Path: "file_path"},
			{Name: "grep_search", Kind: Searches, Path: "dir_path"},
			{Name: "write_file", Kind: Writes, Path: "file_path", Text: "content"},
			{Name: "replace", Kind: Writes, Path: "file_path", Text: "new_string"},
			{Name: "invoke_agent", Kind: Acts},
		},
		// Exit 2 blocks too, but with a warning that the hook failed.
		Deny: decideDeny, Brief: addContext, SendBack: decideBlock,
	},
	Inspect: inspectGemini,
	Probe: Probe{
		Protocol: GenerateContent,
		Shell:    func(command string) ToolCall { return ToolCall{"run_shell_command", object("command", command)} },
		Scripted: launchGemini,
		Live:     func(prompt string) []string { return []string{"--skip-trust", "--yolo", "-p", prompt} },
	},

	Evidence: RealCLI, Tested: "0.72.0",
	Escapes: "any folder that is not trusted; `!` commands; a project's `hooksConfig`",
}

func geminiHome(h host.Host) string { return filepath.Join(h.Folder("GEMINI_CLI_HOME"), ".gemini") }

func geminiHooks(s Setup) wire.Hooks { return s.groups(s.file("settings.json"), timeoutSeconds*1000) }

// launchGemini picks the key as the way to sign in through the settings of the
// scratch project, which beat the user's and are read only under the variable.
func launchGemini(l *Launch) {
	l.write(filepath.Join(l.Dir, ".gemini", "settings.json"),
		`{"security":{"auth":{"selectedType":"gemini-api-key","enforcedType":"gemini-api-key"},"disableYoloMode":false,"toolSandboxing":false},`+
			`"privacy":{"usageStatisticsEnabled":false},"telemetry":{"enabled":false},"general":{"enableAutoUpdate":false}}`)
	l.setenv("GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+l.URL, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true")
	l.Args = []string{"-m", "gemini-2.5-flash", "--allowed-mcp-server-names", "none", "-p", l.Prompt}
	l.Approve = []string{"--yolo"}
}

func inspectGemini(in *Inspection) {
	user := load(wire.JSON(in.file("settings.json")))
	var names []string // a hook without a name goes by its command
	for _, handler := range geminiHooks(in.Setup).Handlers(user.values) {
		if handler.Ours() {
			names = append(names, handler.Command())
		}
	}
	system := loadJSON(cmp.Or(in.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), "/etc/gemini-cli/settings.json"),
		"/Library/Application Support/GeminiCli/settings.json")
	for _, doc := range slices.Concat([]document{user}, in.inProjects(".gemini/settings.json"), system) {
		in.offIf(doc, false, "hooksConfig", "enabled")
		in.offIfListed(doc, names, "hooksConfig", "disabled")
	}
	in.droppedOn(user, edit.TrailingComma, edit.BOM)
	in.needTextMatchers(user)
	in.offInContainer(user, "GEMINI_SANDBOX")

	if in.Dir == "" || truthy(in.Getenv("GEMINI_CLI_TRUST_WORKSPACE")) || user.get("security", "folderTrust", "enabled") == false {
		return
	}
	folders := load(wire.JSON(cmp.Or(in.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), in.file("trustedFolders.json"))))
	for dir := in.Dir; ; dir = filepath.Dir(dir) {
		if folders.get(dir) == "DO_NOT_TRUST" {
			in.report(folders.place(dir)+": this folder is not trusted, so Gemini CLI runs no hook in it", "trust it with /permissions")
		}
		if folders.get(dir) != nil || dir == filepath.Dir(dir) {
			return
		}
	}
}
