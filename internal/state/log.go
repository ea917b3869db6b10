package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/guardrails/guardrails/internal/host"
)

// ProbeVariable marks the calls of verify, test and e2e. They are logged to the
// file that it names, and never to the user's log.
const ProbeVariable = "GUARDRAILS_PROBE"

// maxLogSize is where the log moves aside. One older file is kept.
const maxLogSize = 8 << 20

// The outcomes of a call.
const (
	Blocked  = "blocked"
	Held     = "held" // by a gate
	Asked    = "asked"
	Allowed  = "allowed"
	Excepted = "excepted"
	Done     = "done"
	Failed   = "failed"
	SentBack = "sent-back"
	Faulted  = "fault"
)

// Firing is one run of the hook. An agent that loads two entries for the guard
// fires it twice for one call.
type Firing struct {
	Time         time.Time `json:"time"`
	Conversation string    `json:"conversation,omitempty"`
	Call         string    `json:"call,omitempty"`
	Parent       string    `json:"-"`                // the shell call that this one is the patch of
	Entry        string    `json:"entry,omitempty"`  // the hook's arguments and the event's name
	Digest       string    `json:"digest,omitempty"` // of the folder and the whole input
}

// Repeats reports whether f is another firing for the same call as earlier.
func (f Firing) Repeats(earlier Firing) bool {
	if f.Digest != earlier.Digest || f.Conversation != earlier.Conversation || f.Time.Sub(earlier.Time).Abs() > 10*time.Second {
		return false
	}
	if f.Call != "" && earlier.Call != "" {
		return f.Call == earlier.Call
	}
	return f.Entry != earlier.Entry
}

// RepeatsAll reports whether f is one more firing for the call that fired the earlier ones.
func (f Firing) RepeatsAll(earlier []Firing) bool {
	return !slices.ContainsFunc(earlier, func(e Firing) bool { return !f.Repeats(e) })
}

// Record is one line of the log. Its texts are redacted by whoever makes it.
type Record struct {
	Version int `json:"version"`
	Firing
	Agent    string  `json:"agent"`
	Event    string  `json:"event"`
	Tool     string  `json:"tool,omitempty"`
	Dir      string  `json:"dir,omitempty"`
	Input    string  `json:"input,omitempty"`
	Outcome  string  `json:"outcome,omitempty"`
	Rule     string  `json:"rule,omitempty"`
	Reason   string  `json:"reason,omitempty"`
	Duration float64 `json:"duration_ms"` // the guard's time before a tool, and the tool's after it
}

// LogPath is the file that records go to.
func LogPath(h host.Host) string { return cmp.Or(h.Getenv(ProbeVariable), h.State("log.jsonl")) }

// Append adds a record to the log, unless it repeats a recent one.
func Append(h host.Host, r Record) error {
	path := LogPath(h)
	if path == os.DevNull {
		return nil
	}
	unlock, err := Lock(filepath.Dir(path), hookPatience)
	if err != nil {
		return err
	}
	defer unlock()
	if !isNews(path, &r) {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.Size() >= maxLogSize {
		if err := os.Rename(path, path+".1"); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	end, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	if _, _ = file.ReadAt(last, end-1); last[0] != '\n' { // a crash left half a line
		_, _ = file.WriteString("\n")
	}
	r.Version = version
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil {
		return errors.Join(err, file.Truncate(end)) // a full disk must leave no half line
	}
	return nil
}

// isNews looks through the end of the log for the same call or fault. It also
// times a tool whose agent does not.
func isNews(path string, r *Record) bool {
	seen := 0
	for line := range backward(path) {
		if seen++; seen > 200 {
			break
		}
		if !strings.Contains(line, r.Digest) {
			continue
		}
		field := func(name string) string { return gjson.Get(line, name).Str }
		earlier := Firing{
			Time: gjson.Get(line, "time").Time(), Conversation: field("conversation"), Call: field("call"), Entry: field("entry"), Digest: field("digest"),
		}
		switch {
		case r.Outcome == Faulted:
			return r.Time.Sub(earlier.Time) > time.Hour
		case r.Event == field("event") && r.Repeats(earlier):
			return false
		case r.Event == field("event") && r.Call == "" && r.Entry == earlier.Entry:
			return true // what lies before that belongs to an earlier call
		case r.Event != field("event") && r.Duration == 0 && r.Conversation == earlier.Conversation && (r.Outcome == Done || r.Outcome == Failed):
			r.Duration = float64(r.Time.Sub(earlier.Time).Milliseconds())
		}
	}
	return true
}

// Lines yields the log's lines, newest first.
func Lines(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, file := range []string{path, path + ".1"} {
			for line := range backward(file) {
				if !yield(line) {
					return
				}
			}
		}
	}
}

// LastStopped returns the newest call that was blocked.
func LastStopped(path string) (Record, bool) {
	for line := range Lines(path) {
		var r Record
		if strings.Contains(line, `"outcome":"`+Blocked) && json.Unmarshal([]byte(line), &r) == nil && r.Outcome == Blocked {
			return r, true
		}
	}
	return Record{}, false
}

// backward yields a file's lines from its end, and reads no more than it must.
func backward(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		file, err := os.Open(path)
		if err != nil {
			return
		}
		defer func() { _ = file.Close() }()
		end, _ := file.Seek(0, io.SeekEnd)
		for rest := ""; end > 0; {
			chunk := make([]byte, min(end, int64(max(32<<10, len(rest)))))
			end -= int64(len(chunk))
			if _, err := file.ReadAt(chunk, end); err != nil {
				return
			}
			for rest = string(chunk) + rest; rest != ""; {
				cut := strings.LastIndexByte(rest, '\n')
				if cut < 0 && end > 0 {
					break
				}
				if line := rest[cut+1:]; line != "" && !yield(line) {
					return
				}
				rest = rest[:max(cut, 0)]
			}
		}
	}
}
