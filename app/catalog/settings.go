package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/sutler-portal/sutler/app/fault"
	"github.com/sutler-portal/sutler/app/layout"
	"github.com/sutler-portal/sutler/app/request"
)

type settingsFile struct {
	Reviewers     *groupsBlock       `hcl:"reviewers,block"`
	Admins        *groupsBlock       `hcl:"admins,block"`
	Teams         []Team             `hcl:"team,block"`
	Environments  []environmentBlock `hcl:"environment,block"`
	Kinds         []kindBlock        `hcl:"kind,block"`
	ForgeAccounts map[string]string  `hcl:"forge_accounts,optional"`
}

type groupsBlock struct {
	Groups []string `hcl:"groups"`
}

type environmentBlock struct {
	Name       string          `hcl:"name,label"`
	Approvals  *int            `hcl:"approvals,optional"`
	Apply      string          `hcl:"apply,optional"`
	Capacities []reservedBlock `hcl:"capacity,block"`
}

type kindBlock struct {
	Name   string          `hcl:"name,label"`
	Module string          `hcl:"module,optional"`
	Shared []reservedBlock `hcl:"shared,block"`
}

// reservedBlock is a part of the file's format that this version reads past.
type reservedBlock struct {
	Name string   `hcl:"name,label"`
	Body hcl.Body `hcl:",remain"`
}

func decodeFile(filename string, src []byte, into any) error {
	file, diags := hclsyntax.ParseConfig(src, filename, hcl.InitialPos)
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
	c := &Catalog{Teams: file.Teams}
	if file.Reviewers != nil {
		c.ReviewerGroups = file.Reviewers.Groups
	}
	if file.Admins != nil {
		c.AdminGroups = file.Admins.Groups
	}

	var errs []error
	seen := map[string]bool{}
	declare := func(block, name string, err error) {
		label := fmt.Sprintf("%s %q", block, name)
		switch {
		case !request.ValidName(name):
			err = fault.InvalidField("", request.NameRule)
		case seen[label]:
			err = errors.New("it is declared twice")
		}
		if seen[label] = true; err != nil {
			errs = append(errs, fmt.Errorf("%s: %s: %w", layout.Settings, label, err))
		}
	}
	for _, team := range file.Teams {
		declare("team", team.Name, nil)
	}
	for _, block := range file.Environments {
		declare("environment", block.Name, c.addEnvironment(block))
	}
	for _, block := range file.Kinds {
		declare("kind", block.Name, c.addKind(block))
	}
	return c, errors.Join(errs...)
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
	for _, capacity := range block.Capacities {
		c.Notices = append(c.Notices, fmt.Sprintf("Capacity %q in %s is not enforced by this version of Sutler.", capacity.Name, block.Name))
	}
	c.Environments = append(c.Environments, Environment{Name: block.Name, Rules: rules})
	return nil
}

func (c *Catalog) addKind(block kindBlock) error {
	kind := &Kind{Name: block.Name, Title: sentenceCase(block.Name), Dir: path.Clean(block.Module)}
	switch {
	case len(block.Shared) > 0:
		kind.Broken = errors.New("this version of Sutler cannot edit an entry of a shared map")
	case block.Module == "":
		return errors.New(`it needs a module, such as module = "modules/s3-bucket"`)
	case !fs.ValidPath(kind.Dir) || kind.Dir == ".":
		return fmt.Errorf("module %q must be a directory inside the repo", block.Module)
	}
	c.Kinds = append(c.Kinds, kind)
	return nil
}
