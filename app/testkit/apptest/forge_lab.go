//go:build lab

package apptest

import "github.com/sutler-portal/sutler/app/infra/forge/forgetest"

func init() { forges["RealGitea"] = forgetest.StartGitea }
