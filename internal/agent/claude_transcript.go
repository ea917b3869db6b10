package agent

import (
	"github.com/tidwall/gjson"

	"github.com/guardrails/guardrails/internal/host"
)

var claudeTranscripts = Transcripts{
	Dir:    func(h host.Host) string { return h.Folder("CLAUDE_CONFIG_DIR", ".claude") + "/projects" },
	decode: claudeTranscript,
}

// claudeTranscript reads the tool_use blocks of an assistant line, which names its own folder.
func claudeTranscript(line []byte, _ *string) []recorded {
	if !mentions(line, `_use"`) {
		return nil
	}
	var calls []recorded
	record := gjson.ParseBytes(line)
	for _, block := range record.Get("message.content").Array() {
		if block.Get("type").Str == "tool_use" {
			calls = append(calls, recorded{block.Get("name").Str, block.Get("input"), record.Get("cwd").Str, record.Get("timestamp").Str})
		}
	}
	return calls
}
