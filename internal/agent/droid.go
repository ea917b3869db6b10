package agent

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardrails/guardrails/internal/edit"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
	"github.com/guardrails/guardrails/patterns"
)

// Factory Droid, as observed on 0.225.2. It gets two layers: the hook, and a
// blocklist that survives when a project switches hooks off.
var droid = Agent{
	ID: "droid", Name: "Droid", Program: "droid",
	Variables: []string{"FACTORY_HOME_OVERRIDE"},
	Dir:       func(h host.Host) string { return filepath.Join(h.Folder("FACTORY_HOME_OVERRIDE"), ".factory") },

	Wire:      wireDroid,
	InProject: ".factory",
	Notes:     droidNotes,
	Backstop: func(lifted []patterns.Rule) string {
		if entries := droidEntries(lifted); entries != nil {
			return "Droid's own blocklist will still refuse: " + strings.Join(entries, ", ")
		}
		return ""
	},

	Dialect: Dialect{
		Keys: commonKeys,
		Events: []EventName{
			{"PreToolUse", BeforeTool}, {"SessionStart", Start}, {"Stop", Stop},
			{"PostToolUse", AfterTool}, {"PreCompact", Compact}, {"SessionEnd", End},
		},
		Tools: []Tool{
			{Name: "Execute", Kind: Shell, Text: "command"},
			{Name: "Read", Kind: Reads, Path: "file_path"},
			{Name: "Grep", Kind: Searches, Path: "path"},
			{Name: "Create", Kind: Writes, Path: "file_path", Text: "content"},
			{Name: "Edit", Kind: Writes, Path: "file_path", Text: "new_str"},
			{Name: "ApplyPatch", Kind: Patches, Text: "input patch"},
			{Name: "Task", Kind: Acts},
		},
		Deny: exitTwo, Brief: addContext, SendBack: decideBlock,
	},
	Inspect: inspectDroid,
	Probe: Probe{
		Shell: func(command string) ToolCall {
			return ToolCall{"Execute", object("command", command, "summary", "probe", "riskLevel", "low", "riskLevelReason", "probe")}
		},
		Scripted: launchDroid,
		Live:     func(prompt string) []string { return []string{"exec", "--auto", "high", prompt} },
		Backstop: "matched blocked-command rule", // an entry of the user's may match before ours
	},

	Evidence: RealCLI, Tested: "0.225.2",
	Escapes: "`!` commands; under a project's `hooksDisabled`, every rule that is hook-only",
}

// droidHookFiles are the places that Droid reads hooks from, strongest first.
// It takes each event from the first place that has it, and reads the older
// hooks/hooks.json only while there is no hooks.json.
func droidHookFiles(s Setup) []wire.Hooks {
	standalone := s.groups(s.file("hooks.json"), timeoutSeconds)
	if older := s.file("hooks", "hooks.json"); !host.Exists(standalone.Path) && host.Exists(older) {
		standalone.Path = older
	}
	standalone.Root = nil
	return []wire.Hooks{standalone, s.groups(s.file("settings.local.json"), timeoutSeconds), s.groups(s.file("settings.json"), timeoutSeconds)}
}

// wireDroid puts each entry beside the user's live hooks for that event, so
// that neither hides the other.
func wireDroid(s Setup) []wire.Wire {
	places := droidHookFiles(s)
	docs := make([]document, len(places))
	for i := range places {
		docs[i], places[i].Events = load(places[i].Config), nil
	}
	for _, event := range s.events() {
		live := 0
		for i := len(places) - 1; i >= 0; i-- {
			if docs[i].get(wire.Join(places[i].Root, event)...) != nil {
				live = i
			}
		}
		places[live].Events = append(places[live].Events, event)
	}

	entries := droidEntries(s.Rules.Rules)
	local := wire.Items{Config: places[1].Config, List: edit.Path{"commandBlocklist"}}
	shared := local
	shared.Config, shared.Want = places[2].Config, entries
	if docs[1].get("commandBlocklist") != nil { // it replaces the list in settings.json
		local.Want = entries
	}
	return []wire.Wire{places[0], places[1], places[2], shared, local}
}

func droidEntries(rules []patterns.Rule) []string {
	var entries []string
	for _, rule := range rules {
		entries = append(entries, rule.Droid...)
	}
	return entries
}

func droidNotes(s Setup) string {
	var hookOnly []string
	for _, rule := range s.Rules.Rules {
		if len(rule.Droid) == 0 {
			hookOnly = append(hookOnly, rule.Name())
		}
	}
	return fmt.Sprintf("commandBlocklist mirrors %d of %d rules; hook-only: %s",
		len(s.Rules.Rules)-len(hookOnly), len(s.Rules.Rules), strings.Join(hookOnly, " "))
}

// launchDroid switches Droid Shield off for this run, as it refuses the probe by itself.
func launchDroid(l *Launch) {
	model := "custom:" + ScriptedModel
	settings := l.write("settings.json", toJSON(object("cloudSessionSync", false, "enableDroidShield", false, "customModels", []any{object(
		"id", model, "model", ScriptedModel, "displayName", ScriptedModel, "apiKey", "dummy",
		"provider", "generic-chat-completion-api", "baseUrl", l.URL+"/v1")})))
	l.setenv("FACTORY_HOME_OVERRIDE="+filepath.Dir(l.linkAllBut("droid/.factory", "mcp.json")), "FACTORY_DROID_AUTO_UPDATE_ENABLED=false")
	l.Args = []string{"exec", "--settings", settings, "-m", model, l.Prompt}
	l.Approve = []string{"--auto", "high"}
}

func inspectDroid(in *Inspection) {
	var user []document
	for _, place := range droidHookFiles(in.Setup) {
		doc := load(place.Config)
		user = append(user, doc)
		wired := slices.ContainsFunc(place.Handlers(doc.values), wire.Handler.Ours)
		if wired {
			checkDroidHooks(in, doc, place.Root)
		}
		if wired || doc.get("commandBlocklist") != nil { // the loss of any other file costs the guard nothing
			in.droppedOn(doc, edit.TrailingComma, edit.BOM)
		}
		if slices.ContainsFunc(doc.list("commandBlocklist"), func(item any) bool { return !isString(item) }) {
			in.report(doc.place("commandBlocklist")+": commandBlocklist has an entry that is not text", "correct or remove it")
		}
	}
	for _, doc := range slices.Concat(user, in.inProjects(".factory/hooks.json", ".factory/settings.json", ".factory/settings.local.json")) {
		in.offIf(doc, true, "hooksDisabled")
		in.offIf(doc, true, "hooks", "hooksDisabled")
	}
	for _, doc := range loadJSON("/etc/factory/settings.json", "/Library/Application Support/Factory/settings.json") {
		in.offIf(doc, true, "allowManagedHooksOnly")
	}
}

// checkDroidHooks looks under every event that Droid knows: one bad entry silently voids a file's hooks.
func checkDroidHooks(in *Inspection, doc document, root edit.Path) {
	for event := range strings.FieldsSeq("PreToolUse PostToolUse Notification UserPromptSubmit Stop SubagentStop PreCompact SessionStart SessionEnd") {
		groups := wire.Join(root, event)
		in.needHandlerLists(doc, groups)
		for index := range doc.list(groups...) {
			if matcher, set := doc.object(wire.Join(groups, index)...)["matcher"]; set && matcher == nil {
				in.invalid(doc, "has a matcher of null", wire.Join(groups, index)...)
			}
		}
		in.eachHandler(doc, groups, func(handler map[string]any, path edit.Path) {
			timeout, set := handler["timeout"]
			if _, number := timeout.(float64); handler["type"] != "command" || !isString(handler["command"]) || (set && !number) {
				in.invalid(doc, `is not of type "command", with a command and a numeric timeout`, path...)
			}
		})
	}
}
