// Command sutler is a self-service infrastructure portal.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"
	"golang.org/x/term"

	"github.com/sutler-portal/sutler/app/cli"
	"github.com/sutler-portal/sutler/app/core/printable"
	"github.com/sutler-portal/sutler/app/demo/sandboxtf"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/installation"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "sutler:", printable.Text(err.Error()))
		if failure, ok := errors.AsType[*cli.Failure](err); ok {
			os.Exit(failure.Code)
		}
		os.Exit(cli.ExitError)
	}
}

func run(args []string) error {
	// Sutler starts itself for these two. They take no flags and handle their own signals.
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == installation.SuperviseCommand:
		return runner.Supervise(args[1:])
	case args[0] == sandboxtf.Command:
		return sandboxtf.Serve(context.Background())
	}
	unsetBlankSettings()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal cuts a drain short.
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	terminal := cli.Terminal{
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr,
		Token:         os.Getenv("SUTLER_TOKEN"),
		Interactive:   isTerminal(os.Stdin) && isTerminal(os.Stderr),
		OutIsTerminal: isTerminal(os.Stdout),
		CanRedraw:     isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb",
	}
	parser := kong.Must(&commands{},
		kong.Name("sutler"),
		kong.Description(description),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(log, terminal),
		groups,
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
	)
	kongplete.Complete(parser, kongplete.WithPredictors(cli.Predictors(ctx, cli.Connection{URL: os.Getenv("SUTLER_URL")}, terminal)))
	command, err := parser.Parse(args)
	if err != nil {
		return &cli.Failure{Code: cli.ExitInvalid, Message: err.Error()}
	}
	return command.Run()
}

// unsetBlankSettings drops the SUTLER_ variables that are blank. Deployment templates leave unused settings empty, and the
// parser would take an empty path for the working directory.
func unsetBlankSettings() {
	for _, setting := range os.Environ() {
		name, value, _ := strings.Cut(setting, "=")
		if strings.HasPrefix(name, "SUTLER_") && strings.TrimSpace(value) == "" {
			_ = os.Unsetenv(name) // It fails only on Windows.
		}
	}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
