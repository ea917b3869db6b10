package agent

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/guardrails/guardrails/internal/edit"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

// Problem is a reason why an agent would not consult the guard.
type Problem struct {
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
}

// Inspection is a search for an agent's off switches. Where Dir is empty, no
// project is searched.
type Inspection struct {
	Setup
	Problems []Problem
	Waiting  []Problem // steps that install was told to leave to the user
}

// document is a config as its agent reads it. An unreadable one is empty.
type document struct {
	wire.Config
	source []byte
	values map[string]any
}

func load(config wire.Config) document {
	source, _ := os.ReadFile(config.Path)
	values, _ := edit.Decode(config.Format, source)
	return document{config, source, values}
}

func (d document) get(path ...any) any { return edit.Get(d.values, path...) }

func (d document) list(path ...any) []any {
	list, _ := d.get(path...).([]any)
	return list
}

func (d document) object(path ...any) map[string]any {
	object, _ := d.get(path...).(map[string]any)
	return object
}

// keys are sorted, since a report that varies would count as a change of state.
func (d document) keys(path ...any) []string { return slices.Sorted(maps.Keys(d.object(path...))) }

// place names the file and the line of a key.
func (d document) place(path ...any) string {
	if line := edit.Line(d.Format, d.source, path); line > 0 {
		return fmt.Sprintf("%s:%d", d.Path, line)
	}
	return d.Path
}

func (in *Inspection) report(cause, remedy string) {
	if problem := (Problem{cause, remedy}); !slices.Contains(in.Problems, problem) { // in the home, the project's file is the user's
		in.Problems = append(in.Problems, problem)
	}
}

// offIf reports a setting that has a value.
func (in *Inspection) offIf(doc document, value any, path ...any) {
	if doc.get(path...) == value {
		in.report(fmt.Sprintf("%s: %s is %v, which switches the guard off", doc.place(path...), dotted(path), value),
			"remove that setting")
	}
}

// offIfListed reports a list that holds one of the names.
func (in *Inspection) offIfListed(doc document, names []string, path ...any) {
	if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(doc.list(path...), any(name)) }) {
		in.report(fmt.Sprintf("%s: %s lists the guard", doc.place(path...), dotted(path)), "take it off that list")
	}
}

// offIfSet reports environment variables that are switched on.
func (in *Inspection) offIfSet(names ...string) {
	for _, name := range names {
		if truthy(in.Getenv(name)) {
			in.report(name+" is set, which switches the guard off", "unset "+name)
		}
	}
}

// offIfSetIn also looks in the "env" of settings files.
func (in *Inspection) offIfSetIn(docs []document, names ...string) {
	in.offIfSet(names...)
	for _, name := range names {
		for _, doc := range docs {
			if value := doc.get("env", name); truthy(value) {
				in.offIf(doc, value, "env", name)
			}
		}
	}
}

// droppedOn reports the quirks for which the agent ignores a whole JSON file.
func (in *Inspection) droppedOn(doc document, kinds ...edit.QuirkKind) {
	for _, quirk := range edit.Quirks(doc.source) {
		if slices.Contains(kinds, quirk.Kind) {
			in.report(fmt.Sprintf("%s:%d: %s makes %s ignore the whole file", doc.Path, quirk.Line, quirk.Kind, in.Agent.Name),
				"remove it")
		}
	}
}

// invalid reports a value for which the agent ignores all the hooks in a file.
func (in *Inspection) invalid(doc document, problem string, path ...any) {
	in.report(fmt.Sprintf("%s: %s %s, so %s ignores every hook in the file", doc.place(path...), dotted(path), problem, in.Agent.Name),
		"correct or remove it")
}

// eachHandler visits the handlers of the groups at a path, and reports
// whatever has not the shape of a group.
func (in *Inspection) eachHandler(doc document, groups edit.Path, visit func(handler map[string]any, path edit.Path)) {
	if doc.get(groups...) != nil && doc.list(groups...) == nil {
		in.invalid(doc, "is not a list", groups...)
	}
	for index := range doc.list(groups...) {
		path := wire.Join(groups, index)
		if matcher := doc.get(wire.Join(path, "matcher")...); doc.object(path...) == nil || (matcher != nil && !isString(matcher)) {
			in.invalid(doc, "is not a group with a text matcher", path...)
		}
		for index := range doc.list(wire.Join(path, "hooks")...) {
			handler := wire.Join(path, "hooks", index)
			visit(doc.object(handler...), handler)
		}
	}
}

// needTextMatchers reports the matchers before a tool that make the agent run no hook for it.
func (in *Inspection) needTextMatchers(doc document) {
	event := in.Agent.Dialect.Events[0].Name
	for index := range doc.list("hooks", event) {
		if matcher := doc.get("hooks", event, index, "matcher"); matcher != nil && !isString(matcher) {
			in.invalid(doc, "is not text", "hooks", event, index, "matcher")
		}
	}
}

// needHandlerLists reports the groups at a path that have no list of handlers.
func (in *Inspection) needHandlerLists(doc document, groups edit.Path) {
	for index := range doc.list(groups...) {
		if doc.list(wire.Join(groups, index, "hooks")...) == nil {
			in.invalid(doc, `has no "hooks" list`, wire.Join(groups, index)...)
		}
	}
}

// offInContainer reports a sandbox that moves the whole agent into a container,
// where the guard's files are not. On macOS, true means sandbox-exec, which keeps them.
func (in *Inspection) offInContainer(user document, variable string) {
	place, sandbox := variable, in.Getenv(variable)
	if sandbox == "" {
		place, sandbox = user.place("tools", "sandbox")+": tools.sandbox", fmt.Sprint(user.get("tools", "sandbox"))
	}
	contained := oneOf(sandbox, "docker podman") || (truthy(sandbox) && runtime.GOOS != "darwin")
	if contained && !strings.Contains(in.Getenv("SANDBOX_MOUNTS"), ".agents") {
		in.report(place+" runs "+in.Agent.Name+" in a container that lacks the guard",
			"name "+in.Hooks()+" and "+in.Binary()+" in SANDBOX_MOUNTS")
	}
}

// projects lists the current folder and those above it in its repository.
func (in *Inspection) projects() []string {
	var dirs []string
	for dir := in.Dir; dir != "" && (dir != in.Home || dir == in.Dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if dirs = append(dirs, dir); host.Exists(filepath.Join(dir, ".git")) {
			return dirs
		}
	}
	return dirs[:min(1, len(dirs))]
}

// inProjects loads JSON files from each of the projects' folders.
func (in *Inspection) inProjects(names ...string) []document {
	var paths []string
	for _, dir := range in.projects() {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return loadJSON(paths...)
}

func loadJSON(paths ...string) []document {
	docs := make([]document, len(paths))
	for i, path := range paths {
		docs[i] = load(wire.JSON(path))
	}
	return docs
}

func dotted(path []any) string {
	var name strings.Builder
	for _, key := range path {
		if index, ok := key.(int); ok {
			fmt.Fprintf(&name, "[%d]", index)
		} else {
			fmt.Fprintf(&name, ".%v", key)
		}
	}
	return strings.TrimPrefix(name.String(), ".")
}

func truthy(value any) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(fmt.Sprint(value)))
}

func isString(value any) bool {
	_, ok := value.(string)
	return ok
}

func isWhole(value any) bool {
	number, ok := value.(float64)
	return ok && number >= 0 && number == float64(int64(number))
}

func oneOf(value any, words string) bool {
	text, _ := value.(string)
	return slices.Contains(strings.Fields(words), text)
}

// foldersIn lists the folders in dir, linked ones too.
func foldersIn(dir string) []string {
	var folders []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); host.Exists(path+"/.") && !strings.HasPrefix(entry.Name(), ".") {
			folders = append(folders, path)
		}
	}
	return folders
}
