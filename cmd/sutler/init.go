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
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/platform/scaffold/interview"
)

type initCommand struct {
	Dir     string          `arg:"" default:"." help:"An empty directory, or a repo that has Terraform code."`
	Yes     bool            `short:"y" help:"Ask nothing, and guess Terraform workspaces. A question that no flag answers takes its default. With no answer at all, write examples."`
	Offer   []string        `placeholder:"NAME" help:"Also offer these in a new repo: database, secret, bucket-access, or the bundle ml-project."`
	Answers interview.Flags `embed:""`
}

func (c initCommand) Run(ctx context.Context, terminal cli.Terminal) error {
	found, err := scaffold.Adopt(os.DirFS(c.Dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := c.checkOffers(found); err != nil {
		return &cli.Failure{Code: cli.ExitInvalid, Message: "--offer: " + err.Error()}
	}
	var person *interview.Person
	if terminal.Interactive && !c.Yes {
		person = interview.NewPerson(terminal.In, terminal.Err)
	}
	if person == nil && !c.Answers.Given() {
		return c.writeExamples(ctx, found)
	}
	err = c.writeAnswers(ctx, person, found)
	if wrong, ok := errors.AsType[*interview.FlagError](err); ok {
		return &cli.Failure{Code: cli.ExitInvalid, Message: wrong.Error()}
	}
	return err
}

// checkOffers comes before the questions, so that nobody answers them in vain.
func (c initCommand) checkOffers(found *scaffold.Adoption) error {
	if found != nil && len(c.Offer) > 0 {
		return errors.New("this repo has Terraform code already. Run the command in an empty directory, and copy what you need from there")
	}
	_, err := scaffold.ParseOffers(c.Offer)
	return err
}

// writeExamples is for when there are no answers. found is nil for a new repo.
func (c initCommand) writeExamples(ctx context.Context, found *scaffold.Adoption) error {
	if err := c.chooseWorkspaces(ctx, nil, found); err != nil {
		return err
	}
	files, err := c.exampleFiles(found)
	if err != nil {
		return err
	}
	committed, err := files.Write(c.Dir, time.Now())
	if err != nil {
		return err
	}
	if found != nil {
		fmt.Println("Wrote sutler.hcl, and changed nothing else.")
		printAdoption(found)
		fmt.Printf("\nNext:\n  1. Check sutler.hcl, and name your teams and groups in it.\n  2. Run: sutler check %s\n"+
			"  3. Commit it, and try the forms on a copy: sutler demo --repo %[1]s\n", usage.ShellWord(c.Dir))
		return nil
	}
	c.printCreation(committed)
	fmt.Printf("\nNext:\n"+
		"  1. Put your teams and groups in sutler.hcl, with the IAM roles of each team.\n"+
		"  2. Put your own values in environments/*/*.tfvars.\n"+
		"  3. Check the result, and commit it: sutler check %[1]s\n"+
		"  4. Try its forms: sutler demo --repo %[1]s\n\n"+
		"To set up a real server, follow docs/getting-started.md.\n", usage.ShellWord(c.Dir))
	return nil
}

// writeAnswers writes nothing until every question has its answer. found is nil for a new repo.
func (c initCommand) writeAnswers(ctx context.Context, person *interview.Person, found *scaffold.Adoption) error {
	if err := c.checkAbsent(found); err != nil {
		return err
	}
	answers, err := interview.Ask(ctx, person, c.Answers, gitrepo.OriginURL(c.Dir))
	if err != nil {
		return err
	}
	if err := c.chooseWorkspaces(ctx, person, found); err != nil {
		return err
	}
	files, err := c.companyFiles(found, answers.Company)
	if err != nil {
		return err
	}
	committed, err := files.Write(c.Dir, time.Now())
	if err != nil {
		return err
	}
	if err := answers.WriteSettings(c.Dir); err != nil {
		return fmt.Errorf("write the server's settings: %w", err)
	}
	if person != nil {
		fmt.Println()
	}
	start := interview.Written
	if committed {
		start = interview.Committed
	}
	if found != nil {
		start = interview.Adopted
		fmt.Println("Wrote sutler.hcl, and changed none of your files.")
		printAdoption(found)
	} else {
		c.printCreation(committed)
	}
	fmt.Printf("Wrote the server's settings to %s, which git ignores. Fill in its empty values.\n\nNext:\n%s",
		usage.ShellWord(interview.SettingsFile(c.Dir)), answers.NextSteps(c.Dir, start))
	return nil
}

// checkAbsent spares a person the questions if a file is in the way.
func (c initCommand) checkAbsent(found *scaffold.Adoption) error {
	files, err := c.exampleFiles(found)
	if err != nil {
		return err
	}
	if err := files.CheckAbsent(c.Dir); err != nil {
		return err
	}
	return interview.CheckSettingsAbsent(c.Dir)
}

// chooseWorkspaces guesses only with --yes, because a wrong workspace starts from an empty state.
func (c initCommand) chooseWorkspaces(ctx context.Context, person *interview.Person, found *scaffold.Adoption) error {
	if found == nil || person == nil && !c.Yes {
		return nil
	}
	return interview.AskWorkspaces(ctx, person, found)
}

func (c initCommand) exampleFiles(found *scaffold.Adoption) (scaffold.Files, error) {
	if found != nil {
		return found.Files(), nil
	}
	return c.companyFiles(nil, scaffold.Example())
}

func (c initCommand) companyFiles(found *scaffold.Adoption, company scaffold.Company) (scaffold.Files, error) {
	if found != nil {
		return found.FilesFor(company), nil
	}
	company.Offers = c.Offer
	return scaffold.For(company)
}

func (c initCommand) printCreation(committed bool) {
	what := "Wrote a platform repo into %s, beside the files that were there. Nothing is committed yet.\n"
	if committed {
		what = "Created a platform repo in %s, with a first commit.\n"
	}
	fmt.Printf(what, usage.ShellWord(c.Dir))
}

func printAdoption(found *scaffold.Adoption) {
	for _, m := range found.Maps {
		var workspace string
		if m.Workspace != "" {
			workspace = ", in the workspace " + m.Workspace
		}
		fmt.Printf("  kind %s in %s: %s in %s%s\n", m.Kind, m.Environment, m.Variable, path.Join(m.Root, m.File), workspace)
	}
	if len(found.Maps) == 0 {
		fmt.Println("  No var file sets a map(object) variable that Sutler can edit, so there is nothing to request yet.")
		fmt.Println("  Add a kind to sutler.hcl.")
	}
	for _, reason := range found.Skipped {
		fmt.Println("  left out:", reason)
	}
}
