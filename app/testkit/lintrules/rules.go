//go:build ruleguard

// Package lintrules holds this project's own lint rules, which golangci-lint runs through gocritic's ruleguard.
package lintrules

import "github.com/quasilyte/go-ruleguard/dsl"

func assignmentInCondition(m dsl.Matcher) {
	m.Match(
		`if $*_ = $*_; $_ { $*_ }`,
		`if $*_ = $*_; $_ { $*_ } else { $*_ }`,
		`if $*_ = $*_; $_ { $*_ } else if $*_ { $*_ }`,
		`switch $*_ = $*_; { $*_ }`,
		`switch $*_ = $*_; $_ { $*_ }`,
	).Report(`put the assignment on a line of its own`)
}

func errorChain(m dsl.Matcher) {
	m.Match(
		`if err == nil { $*_; $*_, err = $*_; $*_ }`,
		`if err == nil && $_ { $*_; $*_, err = $*_; $*_ }`,
	).Report(`return the error at once, and do not carry it past the next step`)
}

func mapAsTernary(m dsl.Matcher) {
	m.Match(`map[bool]$_{$*_}[$_]`).Report(`use an if statement`)
}

func requestFieldSetOutside(m dsl.Matcher) {
	m.Import("github.com/sutler-portal/sutler/app/core/request")
	m.Match(`$*_, $r.$_, $*_ = $*_`, `$*_, $r.$_.$_, $*_ = $*_`, `$*_, $r.$_.$_.$_, $*_ = $*_`).
		Where(m["r"].Type.Is("*request.Request") && !m.File().PkgPath.Matches(`/app/core/request$`)).
		Report(`only package request sets a request's fields; give it a transition`)
}
