package policy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/util"
)

// Verdict is what the policies say about a plan. Both lists are sorted and without repeats.
type Verdict struct{ Denials, Warnings []string }

// Check judges a plan, given as the engine's JSON. After an error the plan must not go ahead.
func (s *Set) Check(ctx context.Context, planJSON []byte, facts Facts) (Verdict, error) {
	if s == nil {
		return Verdict{}, nil
	}
	ready, err := s.compile()
	if err != nil {
		return Verdict{}, err
	}
	return ready.check(ctx, planJSON, facts)
}

func (s *compiled) check(ctx context.Context, planJSON []byte, facts Facts) (Verdict, error) {
	c, err := s.newCheck(planJSON, facts)
	if err != nil {
		return Verdict{}, err
	}
	limited, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	var v Verdict
	for _, r := range s.rules {
		messages, err := c.messages(limited, r)
		switch {
		case ctx.Err() != nil:
			return Verdict{}, fmt.Errorf("check policies: %w", ctx.Err())
		case limited.Err() != nil:
			return Verdict{}, fmt.Errorf("%s: %s %s", r.where, r.name, s.tooSlow())
		case err != nil:
			return Verdict{}, err
		case r.warns():
			v.Warnings = append(v.Warnings, messages...)
		default:
			v.Denials = append(v.Denials, messages...)
		}
	}
	slices.Sort(v.Denials)
	slices.Sort(v.Warnings)
	return Verdict{slices.Compact(v.Denials), slices.Compact(v.Warnings)}, nil
}

// check is one plan, ready to be judged by each rule.
type check struct {
	compiler *ast.Compiler
	store    storage.Store
	input    ast.Value
}

func (s *compiled) newCheck(planJSON []byte, facts Facts) (check, error) {
	var plan document
	if err := util.UnmarshalJSON(planJSON, &plan); err != nil {
		return check{}, fmt.Errorf("read the plan for the policies: %w", err)
	}
	if plan == nil {
		return check{}, errors.New("read the plan for the policies: it is null")
	}
	input, err := ast.InterfaceToValue(plan)
	if err != nil {
		return check{}, fmt.Errorf("read the plan for the policies: %w", err)
	}
	factsValue, err := facts.value()
	if err != nil {
		return check{}, err
	}
	data := maps.Clone(s.data)
	data[factsKey] = factsValue
	return check{compiler: s.compiler, store: inmem.NewFromObject(data), input: input}, nil
}

// messages returns what a rule says of the plan. A rule that an exception switches off says nothing.
func (c check) messages(ctx context.Context, r rule) ([]string, error) {
	excepted, err := c.eval(ctx, r, fmt.Sprintf("%s.exception[_][_] = %q", r.pkg, r.exception()))
	if err != nil || len(excepted) > 0 {
		return nil, err
	}
	// Once it is a Go value, a set cannot be told from an array.
	results, err := c.eval(ctx, r, "value := "+r.path()+"; kind := type_name(value)")
	if err != nil || len(results) == 0 {
		return nil, err
	}
	members, ok := results[0].Bindings["value"].([]any)
	if !ok || results[0].Bindings["kind"] != "set" {
		return nil, r.notASet()
	}
	messages := make([]string, len(members))
	for i, member := range members {
		if object, ok := member.(document); ok {
			member = object["msg"]
		}
		text, _ := member.(string)
		if text == "" {
			// The error leaves the value out, since it may be a secret from the plan.
			return nil, fmt.Errorf("%s: %s fired without a message. Give it some text, or an object with the text in `msg`", r.where, r.name)
		}
		messages[i] = text
	}
	return messages, nil
}

// eval lets a built-in that fails be undefined, as Conftest does. Policies count on that for
// values that are null or unknown until apply.
func (c check) eval(ctx context.Context, r rule, query string) (rego.ResultSet, error) {
	results, err := rego.New(rego.Query(query), rego.Compiler(c.compiler), rego.Store(c.store), rego.ParsedInput(c.input)).Eval(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: evaluate %s: %w", r.where, r.name, err)
	}
	return results, nil
}
