// Package scan applies the guard after the fact: to the transcripts of past
// conversations, and to git's index.
package scan

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/guardrails/guardrails/internal/agent"
	"github.com/guardrails/guardrails/internal/guard"
)

// maxLine bounds the memory. It leaves room for the largest call, escaped.
const maxLine = 2 * guard.MaxInput

// Scanner judges the tool calls in transcripts.
type Scanner struct {
	Agents   []*agent.Agent // each with Transcripts
	Judge    func(agent.PastCall) []guard.Objection
	Found    func(Hit)
	Progress func(done, total int64) // in bytes; may be nil
}

// Hit is a call that the guard would have stopped.
type Hit struct {
	Agent      string
	Transcript string
	Line       int
	Call       agent.PastCall
	Objections []guard.Objection
}

// Summary counts what a scan saw.
type Summary struct {
	Files   int `json:"files"`
	Calls   int `json:"calls"`
	Hits    int `json:"hits"`
	Skipped int `json:"skipped_lines"` // broken, or longer than 32 MiB
}

// Files lists the named files, and the .jsonl files inside the named folders.
// It returns what it could list along with any error.
func Files(paths []string) (files []string, err error) {
	for _, path := range paths {
		if info, statErr := os.Stat(path); statErr != nil {
			err = errors.Join(err, statErr)
		} else if !info.IsDir() {
			files = append(files, path)
		} else {
			// The separator makes the walk enter a folder that is a symlink.
			_ = filepath.WalkDir(path+string(filepath.Separator), func(file string, entry fs.DirEntry, walkErr error) error {
				if err = errors.Join(err, walkErr); walkErr == nil && entry.Type().IsRegular() && strings.HasSuffix(file, ".jsonl") {
					files = append(files, file)
				}
				return nil
			})
		}
	}
	slices.Sort(files)
	return slices.Compact(files), err
}

// run is the state of one scan.
type run struct {
	Scanner
	Summary
	reader      *bufio.Reader
	line        []byte
	done, total int64
}

// Transcripts streams the files. One that cannot be read does not stop the others.
func (s Scanner) Transcripts(ctx context.Context, files []string) (Summary, error) {
	r := run{Scanner: s, reader: bufio.NewReaderSize(nil, 256<<10)}
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			r.total += info.Size()
		}
	}
	var errs []error
	for _, file := range files {
		if errs = append(errs, r.file(ctx, file)); ctx.Err() != nil {
			return r.Summary, ctx.Err()
		}
	}
	return r.Summary, errors.Join(errs...)
}

func (r *run) file(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	r.reader.Reset(file)
	r.Files++
	var dir string
	authors := r.Agents
	for number := 1; err == nil && ctx.Err() == nil; number++ {
		err = r.readLine()
		line := bytes.TrimSpace(bytes.TrimPrefix(r.line, []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if len(r.line) > maxLine || line[0] != '{' || line[len(line)-1] != '}' {
			r.Skipped++
			continue
		}
		for i, author := range authors {
			if calls := author.PastCalls(line, &dir); len(calls) > 0 {
				authors = authors[i : i+1]
				r.judge(Hit{Agent: author.ID, Transcript: path, Line: number}, line, calls)
				break
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readLine keeps little more than maxLine of a longer line.
func (r *run) readLine() error {
	for r.line = r.line[:0]; ; {
		part, err := r.reader.ReadSlice('\n')
		if len(r.line) <= maxLine {
			r.line = append(r.line, part...)
		}
		before := r.done
		if r.done += int64(len(part)); r.Progress != nil && before>>20 != r.done>>20 {
			r.Progress(r.done, r.total)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (r *run) judge(hit Hit, line []byte, calls []agent.PastCall) {
	if !gjson.ValidBytes(line) {
		r.Skipped++
		return
	}
	for _, hit.Call = range calls {
		r.Calls++
		if hit.Objections = r.Judge(hit.Call); len(hit.Objections) > 0 {
			r.Hits++
			r.Found(hit)
		}
	}
}
