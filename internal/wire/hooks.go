package wire

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/guardrails/guardrails/internal/edit"
)

const scriptInHome = "/.agents/hooks/deny-dangerous.sh"

// Hooks are our entries among an agent's hooks, one an event. An entry is a
// handler, or a group with its handlers under "hooks".
type Hooks struct {
	Config
	Root      edit.Path // of the lists by event, or of the one list
	OneList   bool      // all entries share a list, and each names its "event"
	KeepPlace bool      // the agent knows hooks by their index, so those after ours must not move
	Private   bool      // the file is named for us, so a broken one may be written anew

	Home   string
	Args   string // what follows the script's path
	Events []string
	Gate   string // the event before a tool
	Entry  func(event, command string) edit.Object
}

// Handler is one hook command in a config.
type Handler struct {
	Event        string
	Group, Index int // Index is -1 where the entry is its own handler
	Entry, Value map[string]any
}

// Command is the handler's command line.
func (h Handler) Command() string {
	command, _ := h.Value["command"].(string)
	return command
}

// Ours reports whether the handler starts by running the script in some home.
// Other tools ship a script of the same name, in other folders.
func (h Handler) Ours() bool {
	home, _, found := strings.Cut(h.Command(), scriptInHome)
	for _, interpreter := range []string{"bash ", "sh ", "/bin/bash ", "/bin/sh ", "/usr/bin/env bash "} {
		home = strings.TrimPrefix(home, interpreter)
	}
	if strings.HasPrefix(home, "'/") {
		return found && !strings.Contains(strings.ReplaceAll(home, `'\''`, ""), "' ")
	}
	home = strings.ReplaceAll(home, `"`, "")
	return found && (home == "~" || home == "$HOME" || home == "${HOME}" ||
		strings.HasPrefix(home, "/") && !strings.ContainsAny(home, ";&|") && !strings.Contains(home, " /"))
}

// Handlers lists every handler of a decoded config, in order.
func (h Hooks) Handlers(doc any) []Handler {
	lists, _ := edit.Get(doc, h.Root...).(map[string]any)
	if h.OneList {
		lists = map[string]any{"": edit.Get(doc, h.Root...)}
	}
	var all []Handler
	for _, event := range slices.Sorted(maps.Keys(lists)) {
		list, _ := lists[event].([]any)
		for group, item := range list {
			entry, _ := item.(map[string]any)
			named, _ := entry["event"].(string)
			nested, isGroup := entry["hooks"].([]any)
			if !isGroup {
				all = append(all, Handler{cmp.Or(event, named), group, -1, entry, entry})
			}
			for index, item := range nested {
				value, _ := item.(map[string]any)
				all = append(all, Handler{event, group, index, entry, value})
			}
		}
	}
	return all
}

// Add appends the missing entries, mends ours in place, and drops spare ones.
func (h Hooks) Add(d *Draft) error {
	if change, err := d.Open(h.Path); err == nil && h.Private {
		if _, err := edit.Decode(h.Format, change.After); err != nil || len(edit.Quirks(change.After)) > 0 {
			change.After, change.Reason = nil, "is not plain JSON, so the agent drops it"
		}
	}
	e := d.Edit(h.Config)
	kept := map[string]bool{}
	for _, handler := range slices.Backward(h.Handlers(e.Get())) {
		if handler.Ours() && !kept[handler.Event] && slices.Contains(h.Events, handler.Event) && h.mend(d, e, handler) {
			kept[handler.Event] = true
		} else if handler.Ours() {
			e.Because("has a spare or weakened " + handler.Event + " entry for the guard")
			h.drop(e, handler)
		}
	}
	for _, event := range h.Events {
		if !kept[event] {
			e.Because("has no " + event + " entry for the guard")
			e.Append(h.list(event), h.Entry(event, h.command("")))
		}
	}
	return e.Close()
}

// Remove drops our entries.
func (h Hooks) Remove(d *Draft) error {
	h.Events = nil
	return h.Add(d)
}

// mend makes a handler what it should be. It reports false where that would
// change the matcher of the user's handlers in the same group.
func (h Hooks) mend(d *Draft, e *Editor, handler Handler) bool {
	command := h.command(handler.Command())
	want := h.Entry(handler.Event, command)
	if handler.Event == h.Gate {
		d.Commands = append(d.Commands, command)
	}
	alone := maps.Clone(handler.Entry)
	if handler.Index >= 0 {
		alone["hooks"] = []any{handler.Value}
	}
	if reflect.DeepEqual(alone, edit.Plain(want)) {
		return true
	}
	if hasSiblings(handler) {
		return false
	}
	e.Because("has a changed " + handler.Event + " entry for the guard")
	e.Set(Join(h.list(handler.Event), handler.Group), want)
	return true
}

func (h Hooks) drop(e *Editor, handler Handler) {
	list, _ := e.Get(h.list(handler.Event)...).([]any)
	entry := Join(h.list(handler.Event), handler.Group)
	nested, _ := e.Get(Join(entry, "hooks")...).([]any)
	switch {
	case len(nested) > 1:
		e.Delete(Join(entry, "hooks", handler.Index))
	case h.KeepPlace && handler.Group < len(list)-1:
		e.Set(entry, edit.Object{{Key: "hooks", Value: []any{}}})
	default:
		e.Delete(entry)
	}
}

func hasSiblings(handler Handler) bool {
	nested, _ := handler.Entry["hooks"].([]any)
	return len(nested) > 1
}

func (h Hooks) list(event string) edit.Path {
	if h.OneList {
		return h.Root
	}
	return Join(h.Root, event)
}

// command is the line to configure. It keeps the present spelling of the
// script's path if that works here, as ~ does for dotfiles on many machines.
func (h Hooks) command(present string) string {
	spellings := []string{"~" + scriptInHome, `"$HOME` + scriptInHome + `"`, `"$HOME"` + scriptInHome,
		`"${HOME}` + scriptInHome + `"`, `"${HOME}"` + scriptInHome}
	if !strings.ContainsAny(h.Home, " \t\n*?[") {
		spellings = append(spellings, "$HOME"+scriptInHome, "${HOME}"+scriptInHome)
	}
	for _, spelling := range spellings {
		if strings.HasPrefix(present+" ", spelling+" ") {
			return spelling + " " + h.Args
		}
	}
	return Quote(h.Home+scriptInHome) + " " + h.Args
}
