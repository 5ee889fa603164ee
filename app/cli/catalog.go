package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Catalog is `sutler catalog`.
type Catalog struct {
	Kind        string `arg:"" optional:"" predictor:"kind" help:"A type of resource, such as bucket, to show its fields. You can also write ENV/TEAM/KIND."`
	Environment string `short:"e" aliases:"env" predictor:"environment" help:"Only this environment. Defaults and limits can differ between environments."`
	Team        string `short:"t" help:"Only this team."`
	InTarget    string `name:"target" predictor:"target" placeholder:"NAME" help:"Only this account, region or cluster."`
	JSON        bool   `xor:"format" help:"Print JSON."`
	Schema      bool   `xor:"format" help:"Print only the JSON Schema of that type's values."`

	Connection `embed:""`
}

// Run lists what the caller may request, or the fields of one kind.
func (cmd Catalog) Run(ctx context.Context, t Terminal) error {
	if parts := strings.Split(strings.Trim(cmd.Kind, " /"), "/"); len(parts) >= 3 {
		cmd.Environment, cmd.Team, cmd.Kind = parts[0], parts[1], parts[2]
	}
	if cmd.Schema && cmd.Kind == "" {
		return fail(ExitInvalid, "Name the type of resource whose schema you want, as in: sutler catalog bucket --schema")
	}
	c, err := cmd.open(t)
	if err != nil {
		return err
	}
	all, err := fetch[[]api.Offering](ctx, c, call{path: "/catalog"})
	if err != nil {
		return err
	}
	offerings := slices.DeleteFunc(slices.Clone(all), func(o api.Offering) bool { return !cmd.matches(o) })
	offerings = inTarget(offerings, request.CleanName(cmd.InTarget))
	switch {
	case len(offerings) == 0 && cmd.Kind+cmd.Environment+cmd.Team+cmd.InTarget != "":
		return fail(ExitNotFound, "Nothing that you can request matches that. `sutler catalog` lists what you can request.")
	case cmd.JSON:
		return printJSON(t.Out, offerings)
	case cmd.Schema:
		return printSchema(t, offerings)
	case cmd.Kind == "":
		return kindTable.print(t, Output{}, groupByKind(offerings))
	}
	var s sheet
	if err := s.offering(offerings); err != nil {
		return err
	}
	return s.print(t.Out)
}

func (cmd Catalog) matches(o api.Offering) bool {
	is := func(typed, name string) bool { return typed == "" || request.CleanName(typed) == name }
	return is(cmd.Kind, o.Kind) && is(cmd.Environment, o.Environment) && is(cmd.Team, o.Team)
}

// kindTable has a row for the offerings of each kind.
var kindTable = table[[]api.Offering]{
	header: "KIND,TITLE,ENVIRONMENTS,TEAMS,DESCRIPTION",
	row: func(offerings []api.Offering) []string {
		o := offerings[0]
		environments := distinct(offerings, func(o api.Offering) string { return o.Environment })
		teams := distinct(offerings, func(o api.Offering) string { return o.Team })
		return []string{o.Kind, o.Title, strings.Join(environments, ", "), strings.Join(teams, ", "), firstLine(o.Description)}
	},
	empty: "There is nothing that you can request. You need a personal token, and to be a member of a team.",
}

func groupByKind(offerings []api.Offering) [][]api.Offering {
	var groups [][]api.Offering
	for _, kind := range distinct(offerings, func(o api.Offering) string { return o.Kind }) {
		groups = append(groups, slices.DeleteFunc(slices.Clone(offerings), func(o api.Offering) bool { return o.Kind != kind }))
	}
	return groups
}

// distinct lists each name once, in the order of the offerings.
func distinct(offerings []api.Offering, name func(api.Offering) string) []string {
	var names []string
	for _, o := range offerings {
		if !slices.Contains(names, name(o)) {
			names = append(names, name(o))
		}
	}
	return names
}

// placesThatDiffer lists where the kind has another schema than in its first offering.
func placesThatDiffer(offerings []api.Offering) []string {
	var places []string
	for _, o := range offerings {
		if !bytes.Equal(o.Schema, offerings[0].Schema) {
			places = append(places, strings.TrimSuffix(place(o), "/"))
		}
	}
	return places
}

// printSchema refuses to guess between schemas that differ, since a script would check its values against the wrong limits.
func printSchema(t Terminal, offerings []api.Offering) error {
	if others := placesThatDiffer(offerings); len(others) > 0 {
		return fail(ExitInvalid, "The schema depends on the environment or the team. Name them, as in: sutler catalog %s --schema", others[0])
	}
	if target := targetThatDiffers(offerings); target != "" {
		return fail(ExitInvalid, "The schema depends on the target. Name one, as in: --target %s", target)
	}
	return printJSON(t.Out, offerings[0].Schema)
}

// offering adds the fields of a kind's first offering.
func (s *sheet) offering(offerings []api.Offering) error {
	o := offerings[0]
	var schema forms.Schema
	if err := json.Unmarshal(o.Schema, &schema); err != nil {
		return fmt.Errorf("read the schema of %s, which an older portal does not send: %w", o.Kind, err)
	}
	s.line(fmt.Sprintf("%s (%s), in %s for team %s", o.Title, o.Kind, o.Environment, o.Team))
	if o.Description != "" {
		s.line(o.Description)
	}
	if o.Category != "" {
		s.line("Category: " + o.Category)
	}
	s.heading("Fields")
	for _, field := range o.Fields {
		if field.RefersTo != "" {
			s.referenceField(field)
			continue
		}
		s.field(field.Name, cmp.Or(schema.Properties[field.Name], &forms.Schema{}), slices.Contains(schema.Required, field.Name))
	}
	if len(o.Presets) > 0 {
		s.heading("Presets")
		s.line("  " + strings.Join(o.Presets, ", "))
	}
	s.targets(offerings)
	s.heading("To request one")
	s.line("  sutler request " + place(o) + "NAME FIELD=VALUE --reason TEXT")
	if others := placesThatDiffer(offerings); len(others) > 0 {
		s.heading("The fields or their limits are different in")
		s.line("  " + strings.Join(others, ", "))
	}
	return nil
}

// field adds a field's type and rules, its words, and then the attributes inside it.
func (s *sheet) field(path string, schema *forms.Schema, required bool) {
	facts := []string{typeWords(schema)}
	if schema.WriteOnly {
		facts = append(facts, "a secret for --secret-file or --secret-env")
	}
	switch {
	case required:
		facts = append(facts, "required")
	case schema.Default != nil && string(schema.Default) != "null":
		facts = append(facts, "default "+string(schema.Default))
	default:
		facts = append(facts, "optional")
	}
	inner := innermost(schema)
	if choices := choiceTexts(inner); len(choices) > 0 {
		facts = append(facts, "one of "+strings.Join(choices, ", "))
	}
	s.line("  "+path, strings.Join(facts, "; "))
	s.line("", strings.TrimSuffix(schema.Title+": "+schema.Description, ": "))
	for _, name := range slices.Sorted(maps.Keys(inner.Properties)) {
		s.field(path+"."+name, inner.Properties[name], slices.Contains(inner.Required, name))
	}
}

// elementOf returns the schema of what a list or a map holds, or nil for any other type.
func elementOf(schema *forms.Schema) *forms.Schema {
	if schema.AdditionalProperties != nil {
		return schema.AdditionalProperties.Schema
	}
	return schema.Items
}

func innermost(schema *forms.Schema) *forms.Schema {
	for elementOf(schema) != nil {
		schema = elementOf(schema)
	}
	return schema
}

var plainTypes = map[string]string{"string": "text", "boolean": "true or false", "array": "list"}

func typeWords(schema *forms.Schema) string {
	switch element := elementOf(schema); {
	case len(schema.Type) == 0:
		return "any value"
	case element == nil:
		return cmp.Or(plainTypes[schema.Type[0]], schema.Type[0])
	case schema.Items != nil:
		return "list of " + typeWords(element)
	default:
		return "map of " + typeWords(element)
	}
}

func choiceTexts(schema *forms.Schema) []string {
	var texts []string
	for _, choice := range slices.Concat(schema.Enum, schema.Examples) {
		if text := string(choice); text != "null" && text != `""` {
			texts = append(texts, text)
		}
	}
	return texts
}
