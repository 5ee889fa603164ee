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

type commands struct {
	Request    cli.Request    `cmd:"" group:"Using a portal" help:"Ask for a resource, or for a change to one."`
	List       cli.List       `cmd:"" group:"Using a portal" help:"List requests, or resources."`
	Show       cli.Show       `cmd:"" group:"Using a portal" help:"Show a request with its values, plan and timeline."`
	Waive      cli.Waive      `cmd:"" group:"Using a portal" help:"Set aside what policy denies of a request's plan."`
	Accept     cli.Accept     `cmd:"" group:"Using a portal" help:"Accept what a request's plan does besides what was asked for."`
	Approve    cli.Approve    `cmd:"" group:"Using a portal" help:"Approve a request's plan."`
	Apply      cli.Apply      `cmd:"" group:"Using a portal" help:"Apply an approved plan, where the environment asks for that."`
	Status     cli.Status     `cmd:"" group:"Using a portal" help:"Say whether a resource is as git says, and whether it works."`
	Outputs    cli.Outputs    `cmd:"" group:"Using a portal" help:"Print a resource's outputs, or all of a team's."`
	Completion cli.Completion `cmd:"" group:"Using a portal" help:"Print the script that completes commands in a shell."`

	Report cli.Report `cmd:"" group:"In an external applier's pipeline" help:"Send a plan, its result or its outputs."`
	Gate   cli.Gate   `cmd:"" group:"In an external applier's pipeline" help:"Succeed only if a plan is the approved one, and may be applied now."`

	Init     initCommand  `cmd:"" group:"Keeping a platform repo" help:"Write a new platform repo, or propose a sutler.hcl for one that exists."`
	Check    checkCommand `cmd:"" group:"Keeping a platform repo" help:"Find what in a platform repo would break a form."`
	Validate cli.Validate `cmd:"" group:"Keeping a platform repo" help:"Check values against a module as its form would, without the engine."`

	Demo      demoCommand      `cmd:"" group:"Running a portal" help:"Try the portal, with a sandbox and demo accounts, on loopback."`
	Serve     serveCommand     `cmd:"" group:"Running a portal" help:"Run the portal."`
	Doctor    doctorCommand    `cmd:"" group:"Running a portal" help:"Check an installation, with the settings of serve, and say how to mend each fault."`
	Link      linkCommand      `cmd:"" group:"Running a portal" name:"sign-in-link" help:"Print a one-time link that signs in an admin, on the server's host."`
	Backup    backupCommand    `cmd:"" group:"Running a portal" help:"Write the database, the embedded repo and all state to one file, while the server runs."`
	Restore   restoreCommand   `cmd:"" group:"Running a portal" help:"Make a new installation from a backup, on SQLite or PostgreSQL."`
	RotateKey rotateKeyCommand `cmd:"" group:"Running a portal" help:"Encrypt everything with a new secret key, while no server runs."`
	State     struct {
		Export exportCommand `cmd:"" help:"Write out a resource's state, and print the commands that manage it without Sutler."`
		Unlock unlockCommand `cmd:"" help:"Release the lock that a killed apply left on a resource's state."`
	} `cmd:"" group:"Running a portal" help:"Work on state, on the server's host."`

	Version versionCommand `cmd:"" help:"Print the version of this program."`
}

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
	parser := kong.Must(&commands{}, kong.Name("sutler"), kong.Description("A self-service infrastructure portal."),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(log, terminal), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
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
