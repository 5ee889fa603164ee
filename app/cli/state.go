package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// StateVersions is `sutler state versions`.
type StateVersions struct {
	Target  `embed:""`
	Listing `embed:""`
}

// Run lists the versions of a resource's state, newest first.
func (cmd StateVersions) Run(ctx context.Context, t Terminal) error {
	path, err := cmd.path()
	if err != nil {
		return err
	}
	return table[api.StateVersion]{
		header: "VERSION,SAVED,FROM",
		row: func(v api.StateVersion) []string {
			from := v.Request
			if v.RestoredFrom != 0 {
				from = fmt.Sprintf("a restore of version %d", v.RestoredFrom)
			}
			return []string{strconv.FormatInt(v.Version, 10), request.Moment(v.SavedAt), from}
		},
		empty: "Sutler's built-in backend has no state for this resource.",
	}.list(ctx, t, cmd.Listing, path+"/state")
}

// DownloadState is `sutler state download`.
type DownloadState struct {
	Target     `embed:""`
	Version    int64  `arg:"" help:"The version, from sutler state versions."`
	Out        string `placeholder:"FILE" help:"A new file to write. The default is ENV-TEAM-KIND-NAME-vVERSION.tfstate."`
	Connection `embed:""`
}

// Run writes a version of a state to a new file that only its owner can read.
func (cmd DownloadState) Run(ctx context.Context, t Terminal) error {
	c, path, err := cmd.openAt(t, cmd.Target)
	if err != nil {
		return err
	}
	if cmd.Out == "" {
		cmd.Out = fmt.Sprintf("%s-v%d.tfstate", strings.ReplaceAll(strings.TrimPrefix(path, "/resources/"), "/", "-"), cmd.Version)
	}
	file, err := os.OpenFile(cmd.Out, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fail(ExitInvalid, "The file %s exists already. Choose a new file with --out.", cmd.Out)
	}
	if err != nil {
		return fail(ExitInvalid, "Cannot write the file: %v.", err)
	}
	err = c.download(ctx, fmt.Sprintf("%s/state/%d", path, cmd.Version), file)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(cmd.Out))
	}
	return t.say("Wrote %s. It may contain secrets, and they are not encrypted.", cmd.Out)
}

// RestoreState is `sutler state restore`.
type RestoreState struct {
	Target  `embed:""`
	Version int64  `arg:"" help:"The earlier version to restore, from sutler state versions."`
	Latest  int64  `required:"" placeholder:"VERSION" help:"The newest version that you have seen. If there is a newer one, nothing is restored."`
	Confirm string `required:"" placeholder:"NAME" help:"Repeat the resource's name, to confirm that you mean this one."`
	Reason  string `short:"r" required:"" placeholder:"TEXT" help:"Why. It goes into the audit log."`

	Connection `embed:""`
}

// Run makes a copy of an earlier version the one in use.
func (cmd RestoreState) Run(ctx context.Context, t Terminal) error {
	path, err := cmd.path()
	if err != nil {
		return err
	}
	restoring := api.Restoring{Version: cmd.Version, Latest: cmd.Latest, Confirm: cmd.Confirm, Reason: cmd.Reason}
	return cmd.perform(ctx, t, path+"/state/restore", restoring,
		fmt.Sprintf("Restored version %d as version %d. The real infrastructure and the repository are unchanged.", cmd.Version, cmd.Latest+1))
}
