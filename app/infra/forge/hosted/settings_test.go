package hosted_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/infra/forge/hosted"
)

func TestAnAddressIsTakenAsPeoplePasteIt(t *testing.T) {
	for _, tt := range []struct{ kind, url, repo, want string }{
		{"GitHub ", "", "ml/platform", "https://github.com/ml/platform.git"},
		{"github", "https://api.github.com/", "https://github.com/ml/platform.git\n", "https://github.com/ml/platform.git"},
		{"github", "GHE.example.com/api/v3/", "/ml/platform/", "https://ghe.example.com/ml/platform.git"},
		{"gitlab", "https://example.com/gitlab/api/v4", "ml/infra/platform", "https://example.com/gitlab/ml/infra/platform.git"},
		{"Forgejo", "http://127.0.0.1:3000/ml/platform.git", "ml/platform", "http://127.0.0.1:3000/ml/platform.git"},
	} {
		s, err := hosted.Settings{Kind: tt.kind, URL: tt.url, Repo: tt.repo, Token: " token\r\n", Poll: time.Second}.Clean()
		if err != nil || s.CloneURL() != tt.want || s.Token != "token" {
			t.Errorf("%+v gives %s with token %q (%v)", tt, s.CloneURL(), s.Token, err)
		}
	}
}

func TestABadSettingIsNamedAndNoSecretIsRepeated(t *testing.T) {
	for want, spoil := range map[string]func(*hosted.Settings){
		"does not say which":        func(s *hosted.Settings) { s.Kind = "" },
		`"bitbucket"`:               func(s *hosted.Settings) { s.Kind = "Bitbucket" },
		"SUTLER_FORGE_TOKEN must":   func(s *hosted.Settings) { s.Token = "\n" },
		"App works only on GitHub":  func(s *hosted.Settings) { s.AppID, s.AppKeyFile, s.Token = 1, "key.pem", "" },
		"SUTLER_FORGE_URL":          func(s *hosted.Settings) { s.URL = "" },
		"no user or password":       func(s *hosted.Settings) { s.URL = "https://bot:hunter2@example.com" },
		"owner/name":                func(s *hosted.Settings) { s.Repo = "ml/.." },
		"SUTLER_FORGE_MERGE_METHOD": func(s *hosted.Settings) { s.MergeMethod = "octopus" },
		"SUTLER_FORGE_POLL":         func(s *hosted.Settings) { s.Poll = 0 },
	} {
		s := hosted.Settings{Kind: hosted.Gitea, URL: "example.com", Repo: "ml/platform", Token: "hunter2", Poll: time.Second}
		spoil(&s)
		if _, err := s.Clean(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
