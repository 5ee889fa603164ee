package web_test

import (
	"testing"

	"github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestMain(m *testing.M) { apptest.InProcess(m) }
