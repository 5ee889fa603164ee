package isolated

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
)

// childName is the child's first argument, which is also what ps shows.
const childName = "sutler-policies"

// The child's exit codes. Go itself uses 2 for a crash.
const (
	exitBroken = 1
	exitMemory = 3
	exitTime   = 4
)

// init turns any program that can start the child into that child, a test binary too. It also spares the child the rest of the
// program's start, which every plan would wait for.
func init() {
	if len(os.Args) != 1 || os.Args[0] != childName {
		return
	}
	// A service manager signals every process of a server that is to drain.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	if err := serve(os.Stdin, os.Stdout); err != nil {
		os.Exit(exitBroken)
	}
	os.Exit(0)
}

func serve(in io.Reader, out io.Writer) error {
	var t task
	if err := gob.NewDecoder(in).Decode(&t); err != nil {
		return fmt.Errorf("read the task: %w", err)
	}
	time.AfterFunc(t.Time, func() { os.Exit(exitTime) })
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(t.Memory / 8 * 7) // Garbage is collected before it counts.
	go watchMemory(uint64(t.Memory))       //nolint:gosec // It is positive.

	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(t.do(context.Background())); err != nil {
		return fmt.Errorf("encode the answer: %w", err)
	}
	if encoded.Len() > maxAnswer {
		return gob.NewEncoder(out).Encode(answer{Failure: "the policies' messages are longer than the limit of " + humanize.IBytes(maxAnswer)})
	}
	_, err := encoded.WriteTo(out)
	return err
}

func (t task) do(ctx context.Context) answer {
	var got answer
	var err error
	if t.Test {
		got.Results, err = t.Set.Test(ctx)
	} else {
		got.Verdict, err = t.Set.Check(ctx, t.Plan, t.Facts)
	}
	if err != nil {
		return answer{Failure: err.Error()}
	}
	return got
}

// watchMemory ends the process once it has more than limit. One huge allocation counts at once, before it has been written to.
// An rlimit would not do: macOS has none that works, and Linux lets Go's first allocation past it through.
func watchMemory(limit uint64) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/gc/heap/live:bytes"},
	}
	for range time.Tick(2 * time.Millisecond) {
		metrics.Read(samples)
		held, live := samples[0].Value.Uint64()-samples[1].Value.Uint64(), samples[2].Value.Uint64()
		// With more than that in use, the collector would run all the time, and only put the refusal off.
		if held > limit || live > limit/8*5 {
			os.Exit(exitMemory)
		}
	}
}
