// Package version says which build of Sutler this is.
package version

import (
	"cmp"
	"runtime/debug"
)

// release is set by `make dist`, through the linker.
var release string

// String is the release, or else the version that the Go toolchain derived from the commit.
func String() string {
	var derived string
	if info, ok := debug.ReadBuildInfo(); ok {
		derived = info.Main.Version
	}
	return cmp.Or(release, derived, "(devel)")
}
