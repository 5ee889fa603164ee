package e2e

import (
	"testing"

	"github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestMain(m *testing.M) { apptest.OnBuiltProgram(m) }
