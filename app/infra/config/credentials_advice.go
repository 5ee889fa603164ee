package config

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
)

// BlockFor describes in words the credentials block that would match a kind's runs in an environment. phase is "" for both.
func BlockFor(id Subject, phase Phase) string {
	place := fmt.Sprintf("environment = %q", id.Environment)
	if id.Target != "" {
		place += fmt.Sprintf(", target = %q", id.Target)
	}
	if phase == "" {
		return fmt.Sprintf("a credentials block with %s and kind = %q", place, id.Kind)
	}
	return fmt.Sprintf("a credentials block with %s, kind = %q and phase = %q", place, id.Kind, phase)
}

// NamesTarget reports whether any block is for that target of that environment alone.
func (cs Credentials) NamesTarget(environment, target string) bool {
	for _, c := range cs {
		within := request.CleanName(c.Environment)
		if request.CleanName(c.Target) == target && (within == "" || within == environment) {
			return true
		}
	}
	return false
}

// NamesTeam reports whether any block is for that team alone.
func (cs Credentials) NamesTeam(team string) bool {
	for _, c := range cs {
		if request.CleanName(c.Team) == team {
			return true
		}
	}
	return false
}

// HasCommand reports whether a command gives some of the credentials of that run, so that For does not know them all.
func (cs Credentials) HasCommand(id Subject, phase Phase) bool {
	for _, c := range cs.matching(id, phase) {
		if c.Command != nil {
			return true
		}
	}
	return false
}
