package admin

import "github.com/sutler-portal/sutler/app/platform"

// RepoFaults say what is wrong with the platform repo on main.
type RepoFaults struct {
	Commit string
	// Settings says why sutler.hcl cannot be used, or is "".
	Settings string
	// Kinds has a sentence for each kind or shared map that cannot be used.
	Kinds []string
}

func repoFaults(main *platform.Snapshot) RepoFaults {
	faults := RepoFaults{Commit: main.Commit, Kinds: main.Catalog.Faults()}
	if main.Broken != nil {
		faults.Settings = main.Broken.Error()
	}
	return faults
}
