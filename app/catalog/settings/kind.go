package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/internal/repofile"
	"github.com/sutler-portal/sutler/app/catalog/sharedroot"
)

// Kind is a kind as sutler.hcl declares it. Its paths are relative to the repo.
type Kind struct {
	Name string
	// Teams and Environments limit who may ask for it, and where.
	Teams, Environments Only
	CredentialsHint     string
	// Category groups it with others in a long catalog.
	Category string
	// Dir is the directory of its module, and Include is what that reads from elsewhere. A kind has either these or Shared.
	Dir     string
	Include []string
	// Shared holds its shared maps by environment, or is nil.
	Shared map[string]*sharedroot.Map
	// FormFile and UsageFile are "" unless sutler.hcl names them.
	FormFile, UsageFile string
}

type kindBlock struct {
	Name            string             `hcl:"name,label"`
	Module          string             `hcl:"module,optional"`
	Include         []string           `hcl:"include,optional"`
	Teams           Only               `hcl:"teams,optional"`
	Environments    Only               `hcl:"environments,optional"`
	CredentialsHint string             `hcl:"credentials_hint,optional"`
	Category        string             `hcl:"category,optional"`
	Form            string             `hcl:"form,optional"`
	Usage           string             `hcl:"usage,optional"`
	Shared          []sharedroot.Block `hcl:"shared,block"`
}

func (p *parser) addKind(block kindBlock) error {
	kind := Kind{
		Name:            block.Name,
		Teams:           block.Teams,
		Environments:    block.Environments,
		CredentialsHint: strings.TrimSpace(block.CredentialsHint),
		Category:        strings.TrimSpace(block.Category),
		FormFile:        repofile.Join("", block.Form),
		UsageFile:       repofile.Join("", block.Usage),
	}
	var err error
	if len(block.Shared) > 0 {
		err = kind.setShared(block, p.declared)
	} else {
		err = kind.setModule(block)
	}
	if err != nil {
		return err
	}
	p.kinds = append(p.kinds, kind)
	return nil
}

func (k *Kind) setShared(block kindBlock, d declared) error {
	if block.Module != "" {
		return errors.New("it has both a module and shared blocks; make those two kinds")
	}
	if len(block.Include) > 0 {
		return errors.New("include belongs in each of its shared blocks")
	}
	var err error
	k.Shared, err = sharedroot.Declare(k.Name, block.Shared, func(name string) bool { return d.has("environment", name) })
	return err
}

func (k *Kind) setModule(block kindBlock) error {
	if block.Module == "" {
		return errors.New(`it needs a module, such as module = "modules/s3-bucket", or a shared block`)
	}
	k.Dir = path.Clean(block.Module)
	if !fs.ValidPath(k.Dir) || k.Dir == "." {
		return fmt.Errorf("module %q must be a directory inside the repo", block.Module)
	}
	for _, name := range block.Include {
		included, err := repofile.Resolve(".", name)
		if err != nil {
			return fmt.Errorf("include: %w", err)
		}
		k.Include = append(k.Include, included)
	}
	return nil
}
