package agent

import (
	"slices"

	"github.com/tidwall/gjson"
)

// Moment is the point in an agent's work at which an event fires.
type Moment string

// The moments. Their values are the log's names for them.
const (
	BeforeTool Moment = "tool"
	AfterTool  Moment = "tool-done"
	ToolFailed Moment = "tool-failed"
	Start      Moment = "start"
	Stop       Moment = "stop"
	Compact    Moment = "compact"
	Failure    Moment = "error"
	End        Moment = "end"
	Unknown    Moment = ""
)

// EventName is an agent's name for a moment.
type EventName struct {
	Name   string
	Moment Moment
}

// Kind is what a tool does.
type Kind int

// The kinds of tool.
const (
	Irrelevant Kind = iota
	Shell
	PowerShell
	Reads
	Searches // it shows parts of files
	Writes
	Deletes
	Patches
	Acts // it changes things in ways that cannot be seen: delegation, code execution
)

// Tool tells where a tool's input holds what the guard needs. Here and in
// Keys, a place is one or more gjson paths with spaces between them, of which
// the first that has a value counts.
type Tool struct {
	Name     string
	Kind     Kind
	Text     string // the command, the patch or the new content
	Path     string
	Dir      string
	Optional bool                              // a call may have no command
	Scripts  func(input gjson.Result) []string // for commands that Text cannot describe
}

// Keys are the places of an event's parts.
type Keys struct {
	Event, Tool, Input string
	Dir, Workspace     string
	Session, Call      string
	Duration           string // in milliseconds
	Error              string
}

// Answer is what the hook prints, and its exit status.
type Answer struct {
	Stdout, Stderr string
	Status         int
}

// Dialect is how an agent talks to its hooks.
type Dialect struct {
	Keys   Keys
	Events []EventName // the first is the one before a tool
	Tools  []Tool      // the first is the main shell tool
	Refine func(e *Event)

	DirVariable string // names the folder where an event does not

	// Guest recognises this agent's events where it runs Claude Code's entry,
	// or an entry that names no agent. Marker is a key that only they have.
	Guest  func(e *Event) bool
	Marker string

	Pass     string // the least that the agent needs for "no objection"
	Deny     func(e *Event, reason string) Answer
	Ask      func(reason string) Answer // nil unless the agent's own prompt is known to appear
	Brief    func(text string) Answer   // nil if the agent ignores what start hooks print
	SendBack func(reason string) Answer // nil if a hook cannot keep the agent from stopping

	StartsAgain bool // it is known to fire its start event after a compaction too
}

func (d *Dialect) moment(event string) Moment {
	if i := slices.IndexFunc(d.Events, func(e EventName) bool { return e.Name == event }); i >= 0 {
		return d.Events[i].Moment
	}
	return Unknown
}

func (d *Dialect) tool(name string) (Tool, bool) {
	if i := slices.IndexFunc(d.Tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return d.Tools[i], true
	}
	return Tool{}, false
}

// commonKeys are Claude Code's, which most agents have taken over.
var commonKeys = Keys{
	Event: "hook_event_name", Tool: "tool_name", Input: "tool_input", Dir: "cwd", Workspace: "workspace_cwd",
	Session: "session_id", Call: "tool_use_id tool_call_id", Duration: "duration_ms", Error: "tool_response.error",
}

func exitTwo(_ *Event, reason string) Answer { return Answer{Stderr: reason + "\n", Status: 2} }

func say(pairs ...any) Answer { return Answer{Stdout: toJSON(object(pairs...)) + "\n"} }

func decideBlock(reason string) Answer { return say("decision", "block", "reason", reason) }

func decideDeny(_ *Event, reason string) Answer { return say("decision", "deny", "reason", reason) }

func askPermission(reason string) Answer {
	return say("hookSpecificOutput", object("hookEventName", "PreToolUse", "permissionDecision", "ask", "permissionDecisionReason", reason))
}

func addContext(text string) Answer {
	return say("hookSpecificOutput", object("hookEventName", "SessionStart", "additionalContext", text))
}

// Sample returns the event that the agent sends before it runs a command.
func (d *Dialect) Sample(command, dir string) []byte {
	event := map[string]any{}
	put(event, d.Keys.Event, d.Events[0].Name)
	put(event, d.Keys.Tool, d.Tools[0].Name)
	put(event, d.Keys.Dir, dir)
	input := map[string]any{}
	put(input, d.Tools[0].Text, command)
	put(event, d.Keys.Input, input)
	return []byte(toJSON(event))
}
