package server

import (
	"context"
	"time"

	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/probe"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/web"
)

// Extension is how the demo, or a test, adds to the plain server.
type Extension struct {
	// Accounts, which only the demo sets, adds its accounts to the ways to sign in.
	Accounts    func(*portal.Portal) web.Extension
	Credentials config.Credentials
	// Engine, if set, changes the engine's configuration before it is used.
	Engine     func(*runner.Config)
	InitAdvice string
	// Prober adds to where health checks may go, and may name the one DNS server to ask.
	Prober probe.Prober
	// BuiltInState ignores the state backends that the repo configures, and plans no code that would reach one.
	BuiltInState bool
	// Ready is called once the portal answers.
	Ready func(ctx context.Context, p *portal.Portal, baseURL string) error
	// Now is the clock. The default is time.Now.
	Now func() time.Time
	// Tick, if set, shortens the pauses between two looks for due work to at most that long.
	Tick time.Duration
}

// Option changes the Extension that a command has put together. It is how a test brings its clock and its engine.
type Option func(*Extension)

// With returns the extension as the options leave it.
func (ext Extension) With(options []Option) Extension {
	for _, option := range options {
		option(&ext)
	}
	return ext
}

// period is how long a loop pauses whose usual pause is given.
func (ext Extension) period(usual time.Duration) time.Duration {
	if ext.Tick > 0 {
		return min(ext.Tick, usual)
	}
	return usual
}
