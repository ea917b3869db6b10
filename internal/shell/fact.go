// Package shell turns shell text into facts: the commands that would run and
// the effects that they would have. It runs nothing and starts no process.
package shell

// Context is what the analysis knows about the place where a call would run.
type Context struct {
	Dir       string // absolute working directory
	Home      string
	LookupEnv func(name string) (string, bool)
	// GuardPaths lists the guard's own files and folders. It is asked only
	// when a call changes a file, and may be nil.
	GuardPaths func() []string
	// Imaginary keeps the analysis from looking at this machine's files. Dir is
	// then taken to be a repository.
	Imaginary bool
}

// Effect is what a call does to a file.
type Effect int

// The effects on files. A move deletes its source and writes its target.
const (
	NoEffect Effect = iota
	Read
	Write
	Delete
	DeleteTree
	DeleteUntracked // of a tree, the files that git does not track
)

// File is one effect on one file.
type File struct {
	Effect  Effect
	Path    string
	Content string // what is written, where that is known
}

// PipelineLabel opens the line of a fact that is a whole pipeline.
const PipelineLabel = "@pipeline "

// Fact is one thing that a call would do.
type Fact struct {
	Line   string   // the spelling that rules match
	Source string   // the fragment of the call that gave rise to it
	Hint   string   // a safer way that fits this case better than a rule's own
	Args   []string // for a simple command: the program and its arguments
	File            // for an effect on this machine: Path is absolute, and may hold a glob
	Named  string   // for a file tool or a patch: Path before it was cleaned, which is no glob
}
