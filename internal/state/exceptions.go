package state

import (
	"slices"
	"strconv"
	"time"

	"github.com/guardrails/guardrails/internal/host"
)

// Exception lets a rule's calls through, or one exact call once.
type Exception struct {
	ID      int       `json:"id"`
	Rule    string    `json:"rule"`
	Dir     string    `json:"dir,omitempty"` // the folder and all below it; "" is everywhere
	Expires time.Time `json:"expires,omitzero"`
	Reason  string    `json:"reason,omitempty"`

	Once    string   `json:"once,omitempty"` // the digest of the one call
	Command string   `json:"command,omitempty"`
	UsedBy  []Firing `json:"used_by,omitempty"`
}

func (e Exception) expired() bool { return !e.Expires.IsZero() && time.Now().After(e.Expires) }

// Covers reports whether a standing exception holds for a rule in a folder.
func (e Exception) Covers(rule, dir string) bool {
	return e.Once == "" && e.Rule == rule && (e.Dir == "" || host.Within(host.Resolve(dir), e.Dir))
}

type exceptions struct {
	LastID int         `json:"last_id"`
	List   []Exception `json:"list"`
}

func exceptionsPath(h host.Host) string { return h.State("exceptions.json") }

// exceptionsOf includes those that are used up.
func exceptionsOf(h host.Host) ([]Exception, error) {
	stored, err := Load[exceptions](exceptionsPath(h))
	return slices.DeleteFunc(stored.List, Exception.expired), err
}

// Exceptions lists the exceptions that are in force.
func Exceptions(h host.Host) ([]Exception, error) {
	list, err := exceptionsOf(h)
	return slices.DeleteFunc(list, func(e Exception) bool { return e.UsedBy != nil }), err
}

// Except stores an exception in the place of any for the same thing, and returns its id.
func Except(h host.Host, e Exception) (int, error) {
	err := Update(exceptionsPath(h), func(stored *exceptions) {
		stored.LastID++
		e.ID = stored.LastID
		stored.List = append(slices.DeleteFunc(stored.List, func(old Exception) bool {
			return old.expired() || (old.Rule == e.Rule && old.Dir == e.Dir && old.Once == e.Once)
		}), e)
	})
	return e.ID, err
}

// Revoke removes the exceptions with an id or for a rule, and counts them.
func Revoke(h host.Host, name string) (count int, err error) {
	err = Update(exceptionsPath(h), func(stored *exceptions) {
		before := len(stored.List)
		stored.List = slices.DeleteFunc(stored.List, func(e Exception) bool { return e.Rule == name || strconv.Itoa(e.ID) == name })
		count = before - len(stored.List)
	})
	return count, err
}

// lets reports whether a one-time exception is for a call. Once it is spent, it
// still is for that call's later firings.
func (e Exception) lets(f Firing) bool {
	isParent := func(used Firing) bool {
		return f.Parent != "" && f.Parent == used.Call && f.Conversation == used.Conversation
	}
	return !e.expired() && (e.Once == f.Digest && f.RepeatsAll(e.UsedBy) || slices.ContainsFunc(e.UsedBy, isParent))
}

// HasOnce reports whether there is a one-time exception for a call.
func HasOnce(h host.Host, f Firing) bool {
	list, _ := exceptionsOf(h)
	return slices.ContainsFunc(list, func(e Exception) bool { return e.lets(f) })
}

// UseOnce spends the exception for a call, and reports whether it could.
func UseOnce(h host.Host, f Firing) bool {
	used := false
	err := Update(exceptionsPath(h), func(stored *exceptions) {
		i := slices.IndexFunc(stored.List, func(e Exception) bool { return e.lets(f) })
		if used = i >= 0; used && stored.List[i].Once == f.Digest {
			stored.List[i].UsedBy = append(stored.List[i].UsedBy, f)
		}
	})
	return used && err == nil
}
