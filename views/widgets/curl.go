package widgets

import "github.com/sutler-portal/sutler/app/core/usage"

// Curl is a shell command that fetches a URL of the API with the reader's token.
func Curl(url string) string {
	return `curl -fsS -H "Authorization: Bearer $SUTLER_TOKEN" \` + "\n  " + usage.ShellWord(url)
}
