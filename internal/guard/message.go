package guard

import (
	"strconv"
	"strings"
	"unicode"
)

// Signature opens every refusal, so that one can be recognised in an agent's output.
const Signature = "guardrails blocked this call"

const maxFragment = 160

// Message words the objection for the agent. Some agents show only the first
// line, so that one stands alone; the others are for the user.
func (o Objection) Message() string {
	message := Signature + " (" + oneLine(o.Rule) + ")"
	if o.Fragment != "" {
		message += ": `" + Shorten(oneLine(o.Fragment), maxFragment) + "`"
	}
	message += ". "
	if o.Why != "" {
		message += sentence(o.Why) + " "
	}
	message += "Nothing in the call ran. "
	if o.Instead != "" {
		message += "Instead: " + sentence(o.Instead) + " "
	}
	message += "If it is really needed, ask the user; do not reword the call to get past the guard."
	if o.File != "" {
		message += "\nThe rule is in " + oneLine(o.File)
		if o.Line > 0 {
			message += ":" + strconv.Itoa(o.Line)
		}
		message += "\nThe user can let this call through once, with: guardrails allow --last"
	}
	return message
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r)
	}), " ")
}

// Shorten cuts a text after a number of characters, and marks the cut.
func Shorten(text string, most int) string {
	count := 0
	for offset := range text {
		if count++; count > most {
			return text[:offset] + "…"
		}
	}
	return text
}

func sentence(text string) string {
	text = oneLine(text)
	if strings.TrimRight(text, ".!?") == text {
		text += "."
	}
	return text
}
