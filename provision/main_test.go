package provision

import (
	"testing"

	"github.com/guardrails/guardrails/internal/trial"
)

func TestMain(m *testing.M) { trial.Main(m) }
