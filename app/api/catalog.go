package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
)

// Offering is one kind that the caller may ask for, for one team in one environment.
type Offering struct {
	Environment string          `json:"environment"`
	Team        string          `json:"team"`
	Kind        string          `json:"kind"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	Category    string          `json:"category,omitempty" doc:"The heading that the catalog lists it under, if the platform team has set one."`
	Fields      []Field         `json:"fields"`
	Presets     []string        `json:"presets,omitempty" doc:"The names of ready-made sets of values."`
	Schema      json.RawMessage `json:"schema" doc:"A JSON Schema (draft 2020-12) for the values of a new resource, with their types, defaults, choices and limits."`
	Targets     []OfferedTarget `json:"targets,omitempty" doc:"The accounts, regions or clusters that the team can put it in. The fields and the schema above are those of the first."`
}

// OfferedTarget is an account, a region or a cluster that a new resource can go in.
type OfferedTarget struct {
	Name        string          `json:"name"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description,omitempty"`
	Default     bool            `json:"default,omitempty" doc:"True for the target of a request that names none."`
	Fields      []Field         `json:"fields,omitempty" doc:"The fields in this target, if its schema differs from the offering's."`
	Schema      json.RawMessage `json:"schema,omitempty" doc:"The schema of the values in this target, if it differs from the offering's."`
}

// Field is one question of a form.
type Field struct {
	Name     string   `json:"name"`
	Label    string   `json:"label"`
	Help     string   `json:"help"`
	Required bool     `json:"required"`
	Default  string   `json:"default" doc:"The default as you would type it in the form. The schema has it as typed JSON."`
	Choices  []string `json:"choices,omitempty"`
	Secret   bool     `json:"secret,omitempty" doc:"True if the value is stored encrypted, and never shown again."`
	RefersTo string   `json:"refers_to,omitempty" doc:"For a reference: the kind of resource that it takes. Send that resource's address as ref."`
}

type catalogOutput struct{ Body []Offering }

func (s *server) catalogRoute() {
	route(s, get("get-catalog", "/catalog", "List the types of resource that you can request, with their fields"), s.catalog)
}

func (s *server) catalog(_ context.Context, a access.Actor, _ *struct{}) (*catalogOutput, error) {
	forms, err := s.portal.Offers.Forms(a)
	if err != nil {
		return nil, err
	}
	out := &catalogOutput{Body: []Offering{}}
	for _, form := range forms {
		offering, err := offeringOf(form)
		if err != nil {
			return nil, err
		}
		out.Body = addOffering(out.Body, offering, form.Target)
	}
	return out, nil
}

// addOffering adds the offering of one target, which may be nil. Those of the same place follow each other, and become one.
func addOffering(list []Offering, o Offering, target *settings.Target) []Offering {
	samePlace := func(other Offering) bool {
		return other.Environment == o.Environment && other.Team == o.Team && other.Kind == o.Kind
	}
	if len(list) == 0 || !samePlace(list[len(list)-1]) {
		list = append(list, o)
	}
	if target == nil {
		return list
	}
	last := &list[len(list)-1]
	offered := OfferedTarget{Name: target.Name, Title: target.Title, Description: target.Description, Default: target.Default}
	if !bytes.Equal(o.Schema, last.Schema) {
		offered.Fields, offered.Schema = o.Fields, o.Schema
	}
	last.Targets = append(last.Targets, offered)
	return list
}

func offeringOf(form *catalog.Form) (Offering, error) {
	schema := form.Schema()
	schema.Title, schema.Description = form.Kind.Title, form.Kind.Description
	document, err := json.Marshal(schema)
	if err != nil {
		return Offering{}, fmt.Errorf("write the schema of kind %s: %w", form.Resource.Kind, err)
	}
	offering := Offering{
		Environment: form.Resource.Environment,
		Team:        form.Resource.Team,
		Kind:        form.Resource.Kind,
		Title:       form.Kind.Title,
		Description: form.Kind.Description,
		Category:    form.Kind.Category,
		Fields:      []Field{},
		Schema:      document,
	}
	for _, f := range form.Fields {
		field := Field{Name: f.Name, Label: f.Label, Help: f.Help, Required: f.Required, Default: f.Text(nil), Secret: f.Secret}
		if f.Reference != nil {
			field.RefersTo = f.Reference.Kind
		}
		for _, choice := range f.Choices {
			field.Choices = append(field.Choices, choice.Value)
		}
		offering.Fields = append(offering.Fields, field)
	}
	for _, preset := range form.Presets() {
		offering.Presets = append(offering.Presets, preset.Name)
	}
	return offering, nil
}
