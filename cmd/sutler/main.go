// Command sutler is a self-service infrastructure portal.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/sutler-portal/sutler/app"
	"github.com/sutler-portal/sutler/app/demo/sandboxtf"
	"github.com/sutler-portal/sutler/app/runner"
)

type commands struct {
	Demo   demoCommand   `cmd:"" help:"Try the portal, with a sandbox and demo accounts, on loopback."`
	Serve  serveCommand  `cmd:"" help:"Run the portal."`
	Init   initCommand   `cmd:"" help:"Write a new platform repo."`
	Doctor doctorCommand `cmd:"" help:"Check an installation, with the settings of serve, and say how to mend each fault."`
	Link   linkCommand   `cmd:"" name:"sign-in-link" help:"Print a one-time link that signs in an admin, on the server's host."`
	State  struct {
		Export exportCommand `cmd:"" help:"Write out a resource's state, and print the commands that manage it without Sutler."`
		Unlock unlockCommand `cmd:"" help:"Release the lock that a killed apply left on a resource's state."`
	} `cmd:"" help:"Work on state, on the server's host."`
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "sutler:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	// Sutler starts itself for these two. They take no flags and handle their own signals.
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == app.SuperviseCommand:
		return runner.Supervise(args[1:])
	case args[0] == sandboxtf.Command:
		return sandboxtf.Serve(context.Background())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	parser := kong.Must(&commands{}, kong.Name("sutler"), kong.Description("A self-service infrastructure portal."),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(log))
	command, err := parser.Parse(args)
	parser.FatalIfErrorf(err)
	return command.Run()
}
