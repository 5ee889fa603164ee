package runner

import (
	"context"
	"errors"
	"testing"
)

func TestOneWorkDirectoryAtATimeReadsLargeDocuments(t *testing.T) {
	var turn largeDocumentLock
	first, endFirst := context.WithCancel(t.Context())
	again, endAgain := context.WithCancel(t.Context())
	if err := errors.Join(turn.take(first, "a"), turn.take(again, "a")); err != nil {
		t.Fatalf("a directory has to wait for itself: %v", err)
	}
	gone, leave := context.WithCancel(t.Context())
	leave()
	endFirst()
	if err := turn.take(gone, "b"); !errors.Is(err, context.Canceled) {
		t.Errorf("while the first still reads, another gets %v", err)
	}
	endAgain()
	if err := turn.take(t.Context(), "b"); err != nil {
		t.Errorf("afterwards another gets %v", err)
	}
}
