package cli_test

import (
	"strings"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

const (
	resourcePage       = "/resources/:env/:team/:kind/:name"
	serviceAccountPage = "/service-accounts/:team/:account"
)

// commandFor has the command that does what each button or form of the pages does, by the route that it posts to.
var commandFor = map[string]string{
	"/new/:kind":                             "request",
	"/import/:kind":                          "import",
	resourcePage + "/change":                 "change",
	resourcePage + "/promote":                "promote",
	resourcePage + "/roll-back/:id":          "roll-back",
	resourcePage + "/keep":                   "keep-drift",
	resourcePage + "/sync":                   "sync",
	resourcePage + "/refresh":                "refresh",
	resourcePage + "/delete":                 "delete",
	resourcePage + "/forget":                 "forget",
	resourcePage + "/leases/:lease/extend":   "extend",
	resourcePage + "/end-access":             "end-access",
	resourcePage + "/transfer":               "transfer",
	resourcePage + "/rotate":                 "rotate",
	resourcePage + "/secrets/:output/reveal": "outputs",
	resourcePage + "/release":                "unclaimed release",
	resourcePage + "/state/restore":          "state restore",

	"/requests/:id/again":           "request",
	"/requests/:id/amend":           "amend",
	"/requests/:id/comment":         "comment",
	"/requests/:id/cancel":          "cancel",
	"/requests/:id/retry":           "retry",
	"/requests/:id/revert":          "revert",
	"/requests/:id/import":          "import-instead",
	"/requests/:id/forget":          "forget-instead",
	"/requests/:id/unlock":          "unlock",
	"/requests/:id/approve":         "approve",
	"/requests/:id/accept":          "accept",
	"/requests/:id/apply":           "apply",
	"/requests/:id/waive":           "waive",
	"/requests/:id/reject":          "reject",
	"/requests/:id/request-changes": "request-changes",
	"/inbox/approve":                "approve",

	"/new-bundle/:bundle":  "bundles request",
	"/bundles/:id/approve": "bundles approve",
	"/bundles/:id/apply":   "bundles apply",
	"/bundles/:id/reject":  "bundles reject",
	"/bundles/:id/cancel":  "bundles cancel",
	"/bundles/:id/retry":   "bundles retry",
	"/bundles/:id/undo":    "bundles undo",
	"/bundles/:id/delete":  "bundles delete",
	"/bundles/:id/promote": "bundles promote",
	"/bundles/:id/extend":  "bundles extend",

	"/hand-written/:number/release": "hand-written release",
	"/attention/sync":               "sync-all",
	"/teams/:team/transfer":         "transfer-all",
	"/teams/:team/delete":           "delete-all",
	"/teams/:team/forget":           "forget-all",
	"/unclaimed/claim":              "unclaimed claim",
	"/unclaimed/recover":            "unclaimed recover",
	"/tokens/:token/revoke":         "tokens revoke",
	"/notifications/read":           "notifications read",
	"/notifications/mail":           "notifications mail",
	"/targets/:target/test":         "notification-targets test",
	"/targets/:target/resend":       "notification-targets resend",
	"/setup/check":                  "setup check",
	"/setup/prove":                  "setup prove",
	"/freezes":                      "freeze start",
	"/freezes/:freeze/lift":         "freeze lift",
	"/people/:user/revoke":          "people revoke",

	"/service-accounts":                          "service-accounts create",
	serviceAccountPage + "/change":               "service-accounts change",
	serviceAccountPage + "/resume":               "service-accounts resume",
	serviceAccountPage + "/delete":               "service-accounts delete",
	serviceAccountPage + "/tokens/:token/revoke": "tokens revoke",
}

// withoutCommand says why each of these routes has none.
var withoutCommand = map[string]string{
	"/tokens":       "a stolen token must not be able to replace itself",
	"/auth/link":    "it signs a browser in",
	"/demo/sign-in": "it signs a browser in",
	"/sign-out":     "it signs a browser out",
	"/webhook":      "only the forge calls it",

	serviceAccountPage + "/tokens": "a stolen token must not be able to make one that outlives it",
}

func TestEveryActionOfThePagesHasACommand(t *testing.T) {
	t.Parallel()
	actions := 0
	for _, route := range Routes(t) {
		path, isAction := strings.CutPrefix(route, "POST ")
		if !isAction || strings.HasPrefix(path, "/api/") || withoutCommand[path] != "" {
			continue
		}
		actions++
		command, listed := commandFor[path]
		if !listed {
			t.Errorf("the pages post to %s, and no command does the same. Add one, and name it in commandFor.", path)
			continue
		}
		help := Offline(t, 0, "", append(strings.Fields(command), "--help")...)
		Contains(t, help, "Usage: sutler "+command+" ", "SUTLER_URL")
	}
	if actions == 0 {
		t.Error("no route of the pages was found")
	}
}
