package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
)

type settingsFile struct {
	Reviewers     []reviewersBlock   `hcl:"reviewers,block"`
	Admins        []membersBlock     `hcl:"admins,block"`
	Auditors      []membersBlock     `hcl:"auditors,block"`
	Contact       string             `hcl:"contact,optional"`
	Teams         []teamBlock        `hcl:"team,block"`
	Environments  []environmentBlock `hcl:"environment,block"`
	Kinds         []kindBlock        `hcl:"kind,block"`
	ForgeAccounts map[string]string  `hcl:"forge_accounts,optional"`
	Policy        *policyBlock       `hcl:"policy,block"`
	Currency      string             `hcl:"currency,optional"`
}

type membersBlock struct {
	Groups  []string `hcl:"groups,optional"`
	Members []string `hcl:"members,optional"`
}

type reviewersBlock struct {
	Groups       []string `hcl:"groups,optional"`
	Members      []string `hcl:"members,optional"`
	Environments Only     `hcl:"environments,optional"`
	Kinds        Only     `hcl:"kinds,optional"`
}

type teamBlock struct {
	Name    string   `hcl:"name,label"`
	Groups  []string `hcl:"groups,optional"`
	Members []string `hcl:"members,optional"`
}

type environmentBlock struct {
	Name          string          `hcl:"name,label"`
	Approvals     *int            `hcl:"approvals,optional"`
	Apply         string          `hcl:"apply,optional"`
	Teams         Only            `hcl:"teams,optional"`
	ForgeReviews  bool            `hcl:"forge_reviews,optional"`
	SignIn        *signInBlock    `hcl:"sign_in,block"`
	Delete        *deleteBlock    `hcl:"delete,block"`
	Capacities    []*Capacity     `hcl:"capacity,block"`
	AutoApprovals []*AutoApproval `hcl:"auto_approve,block"`
	Prices        []*Price        `hcl:"price,block"`
}

type kindBlock struct {
	Name            string        `hcl:"name,label"`
	Module          string        `hcl:"module,optional"`
	Include         []string      `hcl:"include,optional"`
	Teams           Only          `hcl:"teams,optional"`
	Environments    Only          `hcl:"environments,optional"`
	CredentialsHint string        `hcl:"credentials_hint,optional"`
	Form            string        `hcl:"form,optional"`
	Usage           string        `hcl:"usage,optional"`
	Shared          []sharedBlock `hcl:"shared,block"`
}

func decodeFile(filename string, src []byte, into any) error {
	file, diags := bounded.ParseConfig(filename, src)
	if !diags.HasErrors() {
		diags = gohcl.DecodeBody(file.Body, nil, into)
	}
	if diags.HasErrors() {
		return diags
	}
	return nil
}

func parseSettings(src []byte) (*Catalog, error) {
	var file settingsFile
	if err := decodeFile(layout.Settings, src, &file); err != nil {
		return nil, err
	}
	c := &Catalog{Contact: strings.TrimSpace(file.Contact)}

	var errs []error
	report := func(where string, faults ...error) {
		if err := errors.Join(faults...); err != nil {
			errs = append(errs, fmt.Errorf("%s: %s: %w", layout.Settings, where, err))
		}
	}
	declared := map[string]bool{}
	declare := func(block, name string, faults ...error) {
		switch {
		case !request.ValidName(name):
			faults = []error{fault.InvalidField("", request.NameRule)}
		case declared[label(block, name)]:
			faults = []error{errors.New("it is declared twice")}
		}
		declared[label(block, name)] = true
		report(label(block, name), faults...)
	}
	// Each sort of block may name those that come before it here.
	for _, block := range file.Teams {
		team := Team{Name: block.Name}
		declare("team", block.Name, team.add(block.Groups, block.Members))
		c.Teams = append(c.Teams, team)
	}
	for _, block := range file.Environments {
		declare("environment", block.Name, block.Teams.clean("team", declared), c.addEnvironment(block))
	}
	for _, block := range file.Kinds {
		declare("kind", block.Name, block.Teams.clean("team", declared), block.Environments.clean("environment", declared), c.addKind(block, declared))
	}
	currency, err := readCurrency(file.Currency)
	report("currency", err)
	for i := range c.Environments {
		e := &c.Environments[i]
		e.Currency = currency
		report(label("environment", e.Name), c.cleanGuardrails(e, declared))
	}
	report("policy", c.addPolicy(file.Policy))
	for _, block := range file.Reviewers {
		report("reviewers", block.Environments.clean("environment", declared), block.Kinds.clean("kind", declared), c.addReviewers(block))
	}
	for _, block := range file.Admins {
		report("admins", c.Admins.add(block.Groups, block.Members))
	}
	for _, block := range file.Auditors {
		report("auditors", c.Auditors.add(block.Groups, block.Members))
	}
	report("forge_accounts", c.addForgeAccounts(file.ForgeAccounts))
	return c, errors.Join(errs...)
}

func label(block, name string) string { return fmt.Sprintf("%s %q", block, name) }

func (c *Catalog) addReviewers(block reviewersBlock) error {
	for _, only := range []Only{block.Environments, block.Kinds} {
		if only != nil && len(only) == 0 {
			return errors.New("an empty list leaves nothing to review; leave it out to mean all")
		}
	}
	reviewers := Reviewers{Area: Area{Environments: block.Environments, Kinds: block.Kinds}}
	err := reviewers.add(block.Groups, block.Members)
	c.Reviewers = append(c.Reviewers, reviewers)
	return err
}

func (c *Catalog) addEnvironment(block environmentBlock) error {
	rules := request.Rules{Approvals: 1}
	if block.Approvals != nil {
		rules.Approvals = *block.Approvals
	}
	if rules.Approvals < 1 {
		return errors.New("approvals must be 1 or more")
	}
	switch cmp.Or(request.CleanName(block.Apply), "auto") {
	case "auto":
	case "manual":
		rules.ManualApply = true
	default:
		return fmt.Errorf(`apply is %q, and must be "auto" or "manual"`, block.Apply)
	}
	if block.ForgeReviews && block.SignIn != nil {
		return errors.New("a review on the forge cannot meet sign_in; remove that block or forge_reviews")
	}
	environment := Environment{Name: block.Name, Rules: rules, Teams: block.Teams, ForgeReviews: block.ForgeReviews}
	environment.Capacities, environment.AutoApprovals, environment.Prices = block.Capacities, block.AutoApprovals, block.Prices
	var signInErr, deleteErr error
	environment.SignIn, signInErr = block.SignIn.rule()
	environment.Deletion, environment.Rules.Grace, deleteErr = block.Delete.rule()
	c.Environments = append(c.Environments, environment)
	return errors.Join(signInErr, deleteErr)
}

func (c *Catalog) addKind(block kindBlock, declared map[string]bool) error {
	kind := &Kind{Name: block.Name, Title: sentenceCase(block.Name), Dir: path.Clean(block.Module), Teams: block.Teams, Environments: block.Environments}
	kind.CredentialsHint = strings.TrimSpace(block.CredentialsHint)
	kind.formPath, kind.usagePath = within("", block.Form), within("", block.Usage)
	switch {
	case len(block.Shared) > 0 && block.Module != "":
		return errors.New("it has both a module and shared blocks; make those two kinds")
	case len(block.Shared) > 0 && len(block.Include) > 0:
		return errors.New("include belongs in each of its shared blocks")
	case len(block.Shared) > 0:
		if err := kind.addShared(block.Shared, declared); err != nil {
			return err
		}
	case block.Module == "":
		return errors.New(`it needs a module, such as module = "modules/s3-bucket", or a shared block`)
	case !fs.ValidPath(kind.Dir) || kind.Dir == ".":
		return fmt.Errorf("module %q must be a directory inside the repo", block.Module)
	}
	for _, name := range block.Include {
		included := within(".", name)
		if !fs.ValidPath(included) || path.IsAbs(name) {
			return fmt.Errorf("include: %q must be a path inside the repo", name)
		}
		kind.Include = append(kind.Include, included)
	}
	c.Kinds = append(c.Kinds, kind)
	return nil
}
