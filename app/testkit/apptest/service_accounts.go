package apptest

import (
	"net/url"
	"strings"
)

// MakeServiceAccount makes the service account TEAM/NAME on its page, and returns the secret of a token for it.
func (b *Session) MakeServiceAccount(address string, rights url.Values) string {
	b.T.Helper()
	team, name, _ := strings.Cut(address, "/")
	form := url.Values{"team": {team}, "name": {name}}
	for field, values := range rights {
		form[field] = values
	}
	b.Post("/service-accounts", form).Expect(303)
	return b.MakeServiceToken(address, "tests")
}

// MakeServiceToken makes a token for the service account TEAM/NAME.
func (b *Session) MakeServiceToken(address, name string) string {
	b.T.Helper()
	form := url.Values{"name": {name}, "days": {"7"}}
	return b.Post("/service-accounts/"+address+"/tokens", form).Expect(201).Find(`id="secret"[^>]*>([^<]*)`)
}
