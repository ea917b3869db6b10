package state

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/guardrails/guardrails/internal/host"
)

// conversationLife is how long the gates remember a conversation after they last changed it.
const conversationLife = 24 * time.Hour

// Conversation is what the gates know about one conversation. It lives on
// disk, so a compaction does not erase it.
type Conversation struct {
	Read     []string `json:"read,omitempty"`    // canonical paths
	Briefed  string   `json:"briefed,omitempty"` // the digest of the instructions that it was given
	Held     int      `json:"held,omitempty"`    // calls that waited for a read
	SentBack int      `json:"sent_back,omitempty"`
	Released bool     `json:"released,omitempty"` // it ran out of retries
	LastStop []Firing `json:"last_stop,omitempty"`
}

// Recall returns what is known about a conversation.
func Recall(h host.Host, agent, id string) Conversation {
	path := conversationPath(h, agent, id)
	if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()) > conversationLife {
		return Conversation{}
	}
	conversation, _ := Load[Conversation](path) // an unreadable one starts afresh
	return conversation
}

// Remember changes what is known about a conversation, and forgets the expired ones.
func Remember(h host.Host, agent, id string, change func(*Conversation)) error {
	path := conversationPath(h, agent, id)
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name() != "lock" && time.Since(info.ModTime()) > conversationLife {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	if content, err := os.ReadFile(path); err == nil && !json.Valid(content) {
		_ = os.Remove(path) // or the gates would be out of order until it expired
	}
	return Update(path, change)
}

func conversationPath(h host.Host, agent, id string) string {
	return h.State("conversations", Digest(agent, id)+".json")
}
