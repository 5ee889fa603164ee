package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/sutler-portal/sutler/app/cli"
	"github.com/sutler-portal/sutler/app/core/usage"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/maintenance/doctor"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
)

type initCommand struct {
	Dir string `arg:"" default:"." help:"An empty directory, or a repo that has Terraform code."`
}

func (c initCommand) Run() error {
	found, err := scaffold.Adopt(os.DirFS(c.Dir))
	if found != nil {
		return c.adopt(found)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	files, err := scaffold.Default()
	if err != nil {
		return err
	}
	committed, err := files.Write(c.Dir, time.Now())
	if err != nil {
		return err
	}
	what := "Wrote a platform repo into %s, beside the files that were there. Nothing is committed yet.\n"
	if committed {
		what = "Created a platform repo in %s, with a first commit.\n"
	}
	fmt.Printf(what+"\nNext:\n"+
		"  1. Put your teams and groups in sutler.hcl.\n"+
		"  2. Put your own values in environments/*/*.tfvars.\n"+
		"  3. Check the result, and commit it: sutler check %[1]s\n"+
		"  4. Try its forms: sutler demo --repo %[1]s\n\n"+
		"To set up a real server, follow docs/getting-started.md.\n", usage.ShellWord(c.Dir))
	return nil
}

func (c initCommand) adopt(found *scaffold.Adoption) error {
	if _, err := found.Files().Write(c.Dir, time.Now()); err != nil {
		return err
	}
	fmt.Println("Wrote sutler.hcl, and changed nothing else.")
	for _, m := range found.Maps {
		fmt.Printf("  kind %s in %s: %s in %s\n", m.Kind, m.Environment, m.Variable, path.Join(m.Root, m.File))
	}
	if len(found.Maps) == 0 {
		fmt.Println("  No var file sets a map(object) variable that Sutler can edit, so there is nothing to request yet.")
		fmt.Println("  Add a kind to sutler.hcl.")
	}
	for _, reason := range found.Skipped {
		fmt.Println("  left out:", reason)
	}
	fmt.Printf("\nNext:\n  1. Check sutler.hcl, and name your teams and groups in it.\n  2. Run: sutler check %s\n"+
		"  3. Commit it, and try the forms on a copy: sutler demo --repo %[1]s\n", usage.ShellWord(c.Dir))
	return nil
}

type checkCommand struct {
	Dir string `arg:"" default:"." help:"The top of the platform repo."`
}

// Run reads through os.Root, so a link that leaves the repo fails here as it does on the server.
func (c checkCommand) Run(ctx context.Context) error {
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return &cli.Failure{Code: cli.ExitInvalid, Message: err.Error()}
	}
	defer func() { _ = root.Close() }()
	files, err := gitrepo.WorkTree(root)
	if err != nil {
		return &cli.Failure{Code: cli.ExitInvalid, Message: err.Error()}
	}
	report := doctor.Report{Out: os.Stdout}
	report.Files(ctx, files)
	return report.Verdict()
}
