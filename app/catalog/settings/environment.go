package settings

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/timespan"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Environment is a place that resources live in, with its own rules for review.
type Environment struct {
	Name     string
	Rules    request.Rules
	SignIn   SignInRule
	Deletion Deletion
	Teams    Only
	// ForgeReviews lets a reviewer approve on the forge instead of in Sutler.
	ForgeReviews bool

	Requires []*Require
	// EarlierResourcesFrom confirms that the resources which have counted as being in that target are in none.
	EarlierResourcesFrom string
	// remindAfter is nil unless sutler.hcl sets it.
	remindAfter *time.Duration

	Capacities    []*Capacity
	AutoApprovals []*AutoApproval
	Prices        []*Price
	// Currency is the same in every environment.
	Currency string

	// Targets are its accounts, regions or clusters. Most environments have none.
	Targets []*Target
	// sharedTargets has an entry for each kind that is a shared map here: the target that its block names, or "".
	sharedTargets map[string]string
	// promotionStep is its place in promotion_order, from 1. It is 0 if that setting does not name it.
	promotionStep int
}

// SignInRule is what an environment demands of the sign-in of someone who approves or applies.
// The zero SignInRule demands nothing.
type SignInRule struct {
	MaxAge time.Duration
	// ACR lists the accepted authentication classes, in the identity provider's own words.
	ACR []string
}

// Deletion is what an environment demands of a request to delete, apart from the grace period in its Rules.
type Deletion struct {
	Forbidden, NeedsTicket bool
}

type environmentBlock struct {
	Name          string          `hcl:"name,label"`
	Approvals     *int            `hcl:"approvals,optional"`
	Apply         string          `hcl:"apply,optional"`
	Teams         Only            `hcl:"teams,optional"`
	ForgeReviews  bool            `hcl:"forge_reviews,optional"`
	Requires      []requireBlock  `hcl:"require,block"`
	RemindAfter   string          `hcl:"remind_after,optional"`
	EarlierFrom   string          `hcl:"earlier_resources_from,optional"`
	SignIn        *signInBlock    `hcl:"sign_in,block"`
	Delete        *deleteBlock    `hcl:"delete,block"`
	Capacities    []*Capacity     `hcl:"capacity,block"`
	AutoApprovals []*AutoApproval `hcl:"auto_approve,block"`
	Prices        []*Price        `hcl:"price,block"`
	Targets       []*Target       `hcl:"target,block"`
}

type signInBlock struct {
	MaxAge *string  `hcl:"max_age,optional"`
	ACR    []string `hcl:"acr,optional"`
}

type deleteBlock struct {
	Allow  *bool  `hcl:"allow,optional"`
	Ticket bool   `hcl:"ticket,optional"`
	Grace  string `hcl:"grace,optional"`
}

func (p *parser) addEnvironment(block environmentBlock) error {
	rules := request.Rules{Approvals: 1}
	if block.Approvals != nil {
		rules.Approvals = *block.Approvals
	}
	if rules.Approvals < 1 {
		return errors.New("approvals must be 1 or more")
	}
	apply := cmp.Or(request.CleanName(block.Apply), "auto")
	if apply != "auto" && apply != "manual" {
		return fmt.Errorf(`apply is %q, and must be "auto" or "manual"`, block.Apply)
	}
	rules.ManualApply = apply == "manual"
	if block.ForgeReviews && block.SignIn != nil {
		return errors.New("an approval on the git server cannot meet sign_in; remove either the sign_in block or forge_reviews")
	}
	e := Environment{
		Name:          block.Name,
		Rules:         rules,
		Teams:         block.Teams,
		ForgeReviews:  block.ForgeReviews,
		Capacities:    block.Capacities,
		AutoApprovals: block.AutoApprovals,
		Prices:        block.Prices,

		EarlierResourcesFrom: request.CleanName(block.EarlierFrom),
		Targets:              block.Targets,
	}
	// These do not depend on each other, nor do the guardrails on them, so the faults of all are reported.
	err := errors.Join(e.setSignIn(block.SignIn), e.setDeletion(block.Delete))
	p.Environments = append(p.Environments, e)
	return err
}

func (e *Environment) setSignIn(block *signInBlock) error {
	if block == nil {
		return nil
	}
	if block.MaxAge != nil {
		text := strings.ToLower(strings.Join(strings.Fields(*block.MaxAge), ""))
		if _, err := strconv.Atoi(text); err == nil {
			text += "s" // The unit of OpenID Connect's own max_age.
		}
		age, err := time.ParseDuration(text)
		if err != nil || age < time.Minute {
			return fmt.Errorf(`max_age is %q, and must be a minute or more, written like "15m" or "1h"`, *block.MaxAge)
		}
		e.SignIn.MaxAge = age
	}
	for _, class := range block.ACR {
		if len(strings.Fields(class)) != 1 {
			return fmt.Errorf(`acr %q must be one word; list several as ["a", "b"]`, class)
		}
		e.SignIn.ACR = append(e.SignIn.ACR, strings.TrimSpace(class))
	}
	if e.SignIn.MaxAge == 0 && len(e.SignIn.ACR) == 0 {
		return errors.New("sign_in needs max_age or acr")
	}
	return nil
}

func (e *Environment) setDeletion(block *deleteBlock) error {
	if block == nil {
		return nil
	}
	e.Deletion = Deletion{Forbidden: block.Allow != nil && !*block.Allow, NeedsTicket: block.Ticket}
	if block.Grace == "" {
		return nil
	}
	grace, err := timespan.Parse(block.Grace)
	if err != nil {
		return fmt.Errorf("grace is %q: %w", block.Grace, err)
	}
	e.Rules.Grace = grace
	return nil
}
