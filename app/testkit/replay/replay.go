package replay

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// replay makes the calls of a recording with the run's input. When an answer differs from the recorded one, it goes on with another
// recording that has got the same answers so far.
func (r *run) replay(ctx context.Context) error {
	var made []call
	// printed counts the bytes of output that were shown before the state was saved.
	printed, saving := 0, false
	for {
		candidate, left, found := r.matching(made)
		if !found {
			return r.executor.miss(ctx, r.describe(made), r.Stderr)
		}
		if !saving && (len(left) == 0 || left[0].savesState()) {
			saving, printed = true, beforeSummary(candidate.Stdout)
			if err := r.showWork(ctx, candidate, printed); err != nil {
				return err
			}
		}
		if len(left) == 0 {
			return r.finish(candidate, min(printed, len(candidate.Stdout)))
		}
		got, err := r.repeat(ctx, left[0].request)
		if err != nil || got.cutOff() {
			_, _ = fmt.Fprintf(r.Stderr, "Error: the %s server answered with status %d: %v\n", got.Server, got.Status, err)
			return exitCode(1)
		}
		made = append(made, got)
	}
}

// matching returns a recording that has all the calls which were made, and its other calls.
func (r *run) matching(made []call) (candidate recording, left []call, found bool) {
	for _, candidate := range r.executor.library.stored[r.input] {
		left := slices.Clone(candidate.Calls)
		for _, c := range made {
			if i := slices.Index(left, c); i >= 0 {
				left = slices.Delete(left, i, i+1)
			}
		}
		if len(left) == len(candidate.Calls)-len(made) {
			return candidate, left, true
		}
	}
	return recording{}, nil, false
}

// repeat makes a recorded request with this run's values.
func (r *run) repeat(ctx context.Context, recorded request) (call, error) {
	filled := recorded
	filled.Path, filled.Body = r.names.fill(recorded.Path), r.names.fill(recorded.Body)
	status, answer, err := r.send(ctx, filled)
	return call{request: recorded, Status: status, Answer: r.digestAnswer(answer)}, err
}

var summaryLine = regexp.MustCompile(`(?m)^.*"type":"(change_summary|diagnostic)"`)

// beforeSummary returns how much of its output the engine prints while it works.
func beforeSummary(output string) int {
	if at := summaryLine.FindStringIndex(output); at != nil {
		return at[0]
	}
	return len(output)
}

// showWork does what an apply has done by the time that it saves its state, and waits there if applies are held.
func (r *run) showWork(ctx context.Context, from recording, printed int) error {
	if err := r.addEffects(from.Effects); err != nil {
		return err
	}
	if _, err := io.WriteString(r.Stdout, r.names.fill(from.Stdout[:printed])); err != nil {
		return err
	}
	if r.Args[0] != "apply" {
		return nil
	}
	return r.executor.awaitRelease(ctx, "apply")
}

// finish prints the rest of the output, and leaves the files that the engine left.
func (r *run) finish(from recording, printed int) error {
	if _, err := io.WriteString(r.Stdout, r.names.fill(from.Stdout[printed:])); err != nil {
		return err
	}
	if _, err := io.WriteString(r.Stderr, r.names.fill(from.Stderr)); err != nil {
		return err
	}
	if from.Exit != 0 {
		return exitCode(from.Exit)
	}
	if from.LockFile != "" {
		return os.WriteFile(filepath.Join(r.Dir, lockFile), []byte(from.LockFile), 0o600)
	}
	if r.planFile == "" {
		return nil
	}
	if err := os.WriteFile(r.planFile, []byte(rand.Text()), 0o600); err != nil {
		return err
	}
	return r.notePlan(from)
}

// describe names a command that has no recording.
func (r *run) describe(made []call) string {
	root, _ := os.Readlink(r.Dir) // `version` has none.
	if len(made) == 0 {
		return fmt.Sprintf("%s in %s with these files and arguments", r.Args[0], root)
	}
	last := made[len(made)-1]
	return fmt.Sprintf("%s in %s with this answer to %s %s%s (status %d)", r.Args[0], root, last.Method, last.Server, last.Path, last.Status)
}
