// Package guard judges a call: it finds the call's facts, and holds them
// against the rules and the settings.
package guard

import "github.com/guardrails/guardrails/internal/shell"

// Call is a tool call in no agent's dialect. Relative paths start at the
// directory of the shell.Context that it is judged in.
type Call struct {
	Scripts    []string // shell texts, each run by a shell of its own
	PowerShell bool     // the scripts are for PowerShell
	Patches    []string // apply_patch texts
	Files      []shell.File
}

// Objection is one reason to stop a call.
type Objection struct {
	Rule     string // a rule's id, FILE:LINE for a rule without one, or a setting's name
	File     string // where the rule or the setting stands
	Line     int
	Fragment string
	Why      string
	Instead  string
	Ask      bool // the user may approve the call at the agent's own prompt
}
