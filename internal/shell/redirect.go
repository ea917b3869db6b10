package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// sink is where a statement's standard output goes.
type sink struct {
	redirected bool
	file       string // empty for the terminal
	appending  bool
}

// redirects applies a statement's redirections, except that of standard output,
// which has to wait until the output is known.
func (a *Analysis) redirects(redirs []*syntax.Redirect) (out sink) {
	for _, r := range redirs {
		descriptor := ""
		if r.N != nil {
			descriptor = r.N.Value
		}
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			a.stdin = a.heredoc(r)
		case syntax.WordHdoc:
			a.stdin = a.word(r.Word) + "\n"
		case syntax.RdrIn:
			if text := a.read(a.word(r.Word)); descriptor == "" || descriptor == "0" {
				a.stdin = text
			}
		case syntax.DplIn:
		default:
			target := a.word(r.Word)
			if r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == "" {
				target = ""
			}
			if r.Op == syntax.RdrInOut || descriptor != "" && descriptor != "1" {
				a.write(target, "")
				continue
			}
			a.write(out.file, "")
			out = sink{true, target, r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.AppClob}
		}
	}
	return out
}

// deliver sends output to its sink, and returns what is left for the caller.
func (a *Analysis) deliver(to sink, out string) string {
	switch {
	case !to.redirected || to.file == "/dev/stdout":
		return out
	case to.file == "":
		a.print(out)
	default:
		a.store(to.file, out, to.appending)
	}
	return ""
}

func (a *Analysis) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	var text string
	if delimiter, ok := plainWord(r.Word); ok && delimiter != "" {
		text = a.wholeWord(r.Hdoc, inHeredoc)
	} else {
		text = r.Hdoc.Lit()
	}
	if r.Op != syntax.DashHdoc {
		return text
	}
	var stripped strings.Builder
	for line := range strings.Lines(text) {
		stripped.WriteString(strings.TrimLeft(line, "\t"))
	}
	return stripped.String()
}
