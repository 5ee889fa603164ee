package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/demo"
	"github.com/sutler-portal/sutler/app/installation"
	"github.com/sutler-portal/sutler/app/maintenance"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/server"
	"github.com/sutler-portal/sutler/app/version"
)

type demoCommand struct {
	demo.Settings `embed:""`
}

func (c demoCommand) Run(ctx context.Context) error {
	log, err := c.Logs.Logger(slog.LevelWarn)
	if err != nil {
		return err
	}
	return demo.Run(ctx, c.Settings, os.Stdout, log)
}

type serveCommand struct {
	server.Settings `embed:""`
}

func (c serveCommand) Run(ctx context.Context) error {
	log, err := c.Logs.Logger(slog.LevelInfo)
	if err != nil {
		return err
	}
	return server.Serve(ctx, c.Settings, os.Stdout, log)
}

type doctorCommand struct {
	maintenance.DoctorSettings `embed:""`
}

func (c doctorCommand) Run(ctx context.Context, log *slog.Logger) error {
	return maintenance.Doctor(ctx, c.DoctorSettings, os.Stdout, log)
}

type linkCommand struct {
	installation.Settings `embed:""`
}

func (c linkCommand) Run(ctx context.Context, log *slog.Logger) error {
	link, err := maintenance.SignInLink(ctx, c.Settings, log)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Open this link within %s. It signs you in as an admin, once:\n", access.FormatDuration(identity.LinkLife))
	fmt.Println(link)
	return nil
}

type backupCommand struct {
	File                  string `arg:"" type:"path" help:"A new zip file to write."`
	installation.Settings `embed:""`
}

func (c backupCommand) Run(ctx context.Context, log *slog.Logger) error {
	return maintenance.Backup(ctx, c.Settings, c.File, os.Stdout, log)
}

type restoreCommand struct {
	File                  string `arg:"" type:"path" help:"A zip file that sutler backup wrote."`
	installation.Settings `embed:""`
}

func (c restoreCommand) Run(ctx context.Context, log *slog.Logger) error {
	return maintenance.Restore(ctx, c.Settings, c.File, os.Stdout, log)
}

type rotateKeyCommand struct {
	NewKeyFile            string `placeholder:"FILE" type:"path" help:"The file with the new key. It is created if it is missing. By default, the key in the data directory is replaced."`
	installation.Settings `embed:""`
}

func (c rotateKeyCommand) Run(ctx context.Context, log *slog.Logger) error {
	return maintenance.RotateKey(ctx, c.Settings, c.NewKeyFile, os.Stdout, log)
}

type stateArguments struct {
	Resource              string `arg:"" help:"The resource's address, ENV/TEAM/KIND/NAME."`
	installation.Settings `embed:""`
}

type exportCommand struct {
	Arguments stateArguments `embed:""`
	Out       string         `placeholder:"FILE" help:"A new file to write. The default is ENV-TEAM-KIND-NAME.tfstate."`
}

func (c exportCommand) Run(ctx context.Context, log *slog.Logger) error {
	id, err := request.ParseResourceID(c.Arguments.Resource)
	if err != nil {
		return err
	}
	if c.Out == "" {
		c.Out = strings.ReplaceAll(id.String(), "/", "-") + ".tfstate"
	}
	file, err := filepath.Abs(c.Out)
	if err != nil {
		return err
	}
	return maintenance.ExportState(ctx, c.Arguments.Settings, id, file, os.Stdout, log)
}

type decryptCommand struct {
	File string `arg:"" help:"The file that the request's page names. Its name ends in .tfstate.sealed."`
	Out  string `required:"" placeholder:"FILE" help:"A new file to write."`

	installation.Settings `embed:""`
}

func (c decryptCommand) Run(ctx context.Context, log *slog.Logger) error {
	return maintenance.DecryptState(ctx, c.Settings, c.File, c.Out, os.Stdout, log)
}

type unlockCommand struct {
	Arguments stateArguments `embed:""`
}

func (c unlockCommand) Run(ctx context.Context, log *slog.Logger) error {
	id, err := request.ParseResourceID(c.Arguments.Resource)
	if err != nil {
		return err
	}
	if err := maintenance.UnlockState(ctx, c.Arguments.Settings, id, log); err != nil {
		return err
	}
	fmt.Printf("Unlocked %s. Retry its request to get a new plan.\n", id)
	return nil
}

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Printf("sutler %s %s/%s\n", version.String(), runtime.GOOS, runtime.GOARCH)
	return err
}
