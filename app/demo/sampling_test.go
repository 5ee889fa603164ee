package demo

import (
	"os"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/demo/sample"
	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

func TestOnlyADirectoryThatBeganWithTheSampleGetsIt(t *testing.T) {
	withRepo := func(s *Settings) error { return os.MkdirAll(s.RepoDir(), 0o700) }
	halfMade := func(s *Settings) error {
		if _, err := sample.NewJournal(s.journalFile()); err != nil {
			return err
		}
		return withRepo(s)
	}
	for name, tt := range map[string]struct {
		flag    bool
		prepare func(*Settings) error
		making  bool
		says    string
	}{
		"a new directory":           {flag: true, making: true},
		"a new directory, no flag":  {},
		"a half-made one":           {flag: true, prepare: halfMade, making: true},
		"a half-made one, no flag":  {prepare: halfMade},
		"one that was used before":  {flag: true, prepare: withRepo, says: "left as it is"},
		"one with the user's repo":  {flag: true, prepare: func(s *Settings) error { s.Repo = "platform"; return nil }, says: "--repo"},
		"one with real credentials": {flag: true, prepare: func(s *Settings) error { s.RealProviders = true; return nil }, says: "sandbox"},
	} {
		t.Run(name, func(t *testing.T) {
			s := Settings{Sample: tt.flag}
			s.Data = t.TempDir()
			s.Forge.Kind = hosted.Embedded
			if tt.prepare != nil {
				if err := tt.prepare(&s); err != nil {
					t.Fatal(err)
				}
			}
			got, err := s.openSampling()
			if err != nil {
				t.Fatal(err)
			}
			if got.view().Making != tt.making {
				t.Errorf("making the sample: got %t, want %t", got.view().Making, tt.making)
			}
			if !strings.Contains(got.whyNot, tt.says) || (got.whyNot == "") != (tt.says == "") {
				t.Errorf("the reason is %q, want one with %q", got.whyNot, tt.says)
			}
			if _, err := os.Stat(s.journalFile()); err == nil && tt.says != "" {
				t.Error("a directory that is left alone got a journal, so the next start would fill it")
			}
		})
	}
}
