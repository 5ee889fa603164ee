package config

import "github.com/sutler-portal/sutler/app/core/request"

// Subject is the resource that a run is for.
type Subject struct {
	request.ResourceID
	// Target is the one that the resource is in, or "".
	Target string
}

// Place names the subject's environment, with its target if it has one.
func (s Subject) Place() string {
	if s.Target == "" {
		return s.Environment
	}
	return s.Environment + " (target " + s.Target + ")"
}
