package accountviews

import (
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/ui"
)

// refetchURL signs in again, which fetches the groups. It also tries for a refresh token, where there is none.
func refetchURL(f page.Frame, rechecked bool) string {
	if rechecked {
		return f.SSOURL("/profile", "")
	}
	return f.SSOURL("/profile", "") + "&consent=yes"
}

// accountTabs lead to the pages of the account. current is the path of the one that is shown.
func accountTabs(current string) []ui.Tab {
	return []ui.Tab{
		{Label: "Profile", URL: "/profile", Current: current == "/profile"},
		{Label: "API tokens", URL: "/tokens", Current: current == "/tokens"},
	}
}
