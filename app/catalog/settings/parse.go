package settings

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/internal/repofile"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
)

// settingsFile is sutler.hcl as it is written.
type settingsFile struct {
	Reviewers     []reviewersBlock   `hcl:"reviewers,block"`
	Admins        []membersBlock     `hcl:"admins,block"`
	Auditors      []membersBlock     `hcl:"auditors,block"`
	Contact       string             `hcl:"contact,optional"`
	Teams         []teamBlock        `hcl:"team,block"`
	Environments  []environmentBlock `hcl:"environment,block"`
	Kinds         []kindBlock        `hcl:"kind,block"`
	Bundles       []bundleBlock      `hcl:"bundle,block"`
	ForgeAccounts map[string]string  `hcl:"forge_accounts,optional"`
	Policy        *policyBlock       `hcl:"policy,block"`
	Currency      string             `hcl:"currency,optional"`
	Promotion     []string           `hcl:"promotion_order,optional"`
}

// Parse reads sutler.hcl. Its error names the faults of all blocks, so that the platform team can fix them at once.
func Parse(src []byte) (*Settings, []Kind, error) {
	var file settingsFile
	if err := repofile.Decode(layout.Settings, src, &file); err != nil {
		return nil, nil, err
	}
	p := parser{Settings: Settings{Contact: strings.TrimSpace(file.Contact)}, declared: declared{}}

	// Each sort of block may name those that come before it here.
	for _, block := range file.Teams {
		p.declare("team", block.Name, p.addTeam(block))
	}
	for _, block := range file.Environments {
		p.declare("environment", block.Name, p.declared.resolve("team", block.Teams), p.addEnvironment(block))
	}
	for _, block := range file.Kinds {
		p.declare("kind", block.Name,
			p.declared.resolve("team", block.Teams), p.declared.resolve("environment", block.Environments), p.addKind(block))
	}
	for _, block := range file.Bundles {
		p.declare("bundle", block.Name, p.addBundle(block))
	}
	currency, err := parseCurrency(file.Currency)
	p.report("currency", err)
	for i := range p.Environments {
		e := &p.Environments[i]
		e.Currency = currency
		p.report(label("environment", e.Name), p.normalizeTargets(e), p.normalizeGuardrails(e))
	}
	for _, block := range file.Environments {
		p.report(label("environment", block.Name), p.addRequirements(block))
	}
	for _, block := range file.Teams {
		p.report(label("team", block.Name), p.addTeamValues(block))
	}
	p.report("promotion_order", p.setPromotionOrder(file.Promotion))
	p.report("policy", p.addPolicy(file.Policy))
	for _, block := range file.Reviewers {
		p.report("reviewers",
			p.declared.resolve("environment", block.Environments), p.declared.resolve("kind", block.Kinds),
			p.declared.resolve("team", block.Teams), p.addReviewers(block))
	}
	for _, block := range file.Admins {
		p.report("admins", p.Admins.add(block.Groups, block.Members))
	}
	for _, block := range file.Auditors {
		p.report("auditors", p.Auditors.add(block.Groups, block.Members))
	}
	p.report("forge_accounts", p.addForgeAccounts(file.ForgeAccounts))

	if len(p.errs) > 0 {
		return nil, nil, errors.Join(p.errs...)
	}
	return &p.Settings, p.kinds, nil
}

// parser holds what Parse has read so far.
type parser struct {
	Settings
	kinds    []Kind
	declared declared
	errs     []error
}

// report records the faults of one part of the file. Those that are nil do not count.
func (p *parser) report(where string, faults ...error) {
	if err := errors.Join(faults...); err != nil {
		p.errs = append(p.errs, fmt.Errorf("%s: %s: %w", layout.Settings, where, err))
	}
}

// declare records a named block and its faults. A fault in its name takes the place of the others.
func (p *parser) declare(block, name string, faults ...error) {
	switch {
	case !request.ValidName(name):
		faults = []error{fault.InvalidField("", request.NameRule)}
	case p.declared.has(block, name):
		faults = []error{errors.New("it is declared twice")}
	}
	p.declared[label(block, name)] = true
	p.report(label(block, name), faults...)
}

// label writes the head of a block, such as team "alpha".
func label(block, name string) string { return fmt.Sprintf("%s %q", block, name) }

// declared is the set of named blocks, by label.
type declared map[string]bool

func (d declared) has(block, name string) bool { return d[label(block, name)] }

// resolve brings names to their clean spelling, in place. It refuses one that no block of that sort declares: a misspelt name
// would lock people out without a word.
func (d declared) resolve(block string, names []string) error {
	for i, name := range names {
		names[i] = request.CleanName(name)
		if !d.has(block, names[i]) {
			return fmt.Errorf("there is no %s", label(block, name))
		}
	}
	return nil
}
