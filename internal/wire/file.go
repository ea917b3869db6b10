package wire

import "bytes"

// Mark stands in every file that install writes whole. It tells them from a
// user's own files of the same name.
const Mark = "Written by guardrails install"

// File is a file that is wholly ours.
type File struct {
	Path       string
	Content    []byte
	Executable bool
	Command    string // how the agent runs the file before a tool, if it does
}

// Add writes the file.
func (f File) Add(d *Draft) error {
	change, err := d.Open(f.Path)
	if err != nil {
		return err
	}
	change.After, change.Owned, change.Executable = f.Content, true, f.Executable
	change.Reason = "is edited or outdated"
	if change.lacksExecuteBit() && bytes.Equal(change.Before, change.After) {
		change.Reason = "is not executable"
	}
	if f.Command != "" {
		d.Commands = append(d.Commands, f.Command)
	}
	return nil
}

// Remove deletes the file, unless somebody else wrote it.
func (f File) Remove(d *Draft) error {
	change, err := d.Open(f.Path)
	if err != nil {
		return err
	}
	if bytes.Contains(change.Before, []byte(Mark)) || (change.Past.Known && change.Before != nil && len(change.Before) == 0) {
		change.After, change.Owned, change.Reason = nil, true, "is no longer needed"
	}
	return nil
}

// Unwanted is a wire that should not be there.
type Unwanted struct{ Wire }

// Add removes the wire.
func (u Unwanted) Add(d *Draft) error { return u.Remove(d) }
