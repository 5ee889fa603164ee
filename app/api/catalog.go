package api

import (
	"context"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
)

// Offering is one kind that the caller may ask for, for one team in one environment.
type Offering struct {
	Environment string   `json:"environment"`
	Team        string   `json:"team"`
	Kind        string   `json:"kind"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Fields      []Field  `json:"fields"`
	Presets     []string `json:"presets,omitempty"`
}

// Field is one question of a form.
type Field struct {
	Name     string   `json:"name"`
	Label    string   `json:"label"`
	Help     string   `json:"help"`
	Required bool     `json:"required"`
	Default  string   `json:"default" doc:"As it would be typed."`
	Choices  []string `json:"choices,omitempty"`
}

type catalogOutput struct{ Body []Offering }

func (s *server) catalogRoute() {
	route(s, get("get-catalog", "/catalog", "List what the caller may ask for, with its fields"), s.catalog)
}

func (s *server) catalog(_ context.Context, a access.Actor, _ *struct{}) (*catalogOutput, error) {
	forms, err := s.portal.Offers.Forms(a)
	if err != nil {
		return nil, err
	}
	out := &catalogOutput{Body: []Offering{}}
	for _, form := range forms {
		out.Body = append(out.Body, offeringOf(form))
	}
	return out, nil
}

func offeringOf(form *catalog.Form) Offering {
	offering := Offering{
		Environment: form.Resource.Environment,
		Team:        form.Resource.Team,
		Kind:        form.Resource.Kind,
		Title:       form.Kind.Title,
		Description: form.Kind.Description,
		Fields:      []Field{},
	}
	for _, f := range form.Fields {
		field := Field{Name: f.Name, Label: f.Label, Help: f.Help, Required: f.Required, Default: f.Text(nil)}
		for _, choice := range f.Choices {
			field.Choices = append(field.Choices, choice.Value)
		}
		offering.Fields = append(offering.Fields, field)
	}
	for _, preset := range form.Presets() {
		offering.Presets = append(offering.Presets, preset.Name)
	}
	return offering
}
