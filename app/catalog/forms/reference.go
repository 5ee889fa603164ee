package forms

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Reference is a field's reference block: the field takes an output of another resource in the same environment.
type Reference struct {
	Kind   string `hcl:"kind"`
	Output string `hcl:"output"`
	// Teams is "own", "any", or "" for "own".
	Teams string `hcl:"teams,optional"`
	// SameTarget is true if both resources have to be in one account, region or cluster.
	SameTarget bool `hcl:"same_target,optional"`
}

// AnyTeam reports whether the other resource may be another team's.
func (r Reference) AnyTeam() bool { return request.CleanName(r.Teams) == "any" }

// References returns the reference blocks, by field.
func (d *Definition) References() map[string]Reference {
	blocks := map[string]Reference{}
	for _, block := range d.file.Fields {
		if block.Reference != nil {
			blocks[block.Name] = *block.Reference
		}
	}
	return blocks
}

func (b fieldBlock) validateReference() error {
	if b.Reference == nil {
		return nil
	}
	switch teams := request.CleanName(b.Reference.Teams); {
	case teams != "" && teams != "own" && teams != "any":
		return fmt.Errorf(`teams is %.40q, and has to be "own" or "any"`, b.Reference.Teams)
	case strings.Contains(b.Name, ".") || isIdentity(b.Name):
		return errors.New("a reference is for a whole variable that the form asks for")
	case b.Secret:
		return errors.New("a secret cannot be a reference, because a reference's value is written to git")
	case b.Choices != nil:
		return errors.New("a reference cannot have choice blocks, because its choices are the resources that exist")
	}
	return nil
}

// address completes what a person has typed for the field. NAME and TEAM/NAME are short for a resource of the reference's kind
// in the form's environment.
func (f *Form) address(r *Reference, typed string) (request.ResourceID, error) {
	parts := strings.Split(strings.Trim(request.CleanName(typed), "/"), "/")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	id := request.ResourceID{Environment: f.Resource.Environment, Team: f.Resource.Team, Kind: r.Kind, Name: parts[len(parts)-1]}
	switch len(parts) {
	case 1:
	case 2:
		id.Team = parts[0]
	case 4:
		id.Environment, id.Team, id.Kind = parts[0], parts[1], parts[2]
	default:
		id.Name = ""
	}
	if !id.Valid() {
		return id, fmt.Errorf("this is not the address of a resource. Write it as %s/TEAM/%s/NAME", f.Resource.Environment, r.Kind)
	}
	return id, nil
}

// referenceSchema describes {"ref": "ENV/TEAM/KIND/NAME"}. plain describes the field's value, which a request cannot give.
func referenceSchema(field Field, plain *Schema) *Schema {
	address := &Schema{
		Type:        SchemaTypes{"string"},
		Description: "The address of a resource of the kind " + field.Reference.Kind + ", as ENV/TEAM/KIND/NAME.",
	}
	s := &Schema{
		Title: plain.Title, Description: plain.Description, Type: SchemaTypes{"object", "null"},
		Properties: map[string]*Schema{"ref": address}, Required: []string{"ref"}, AdditionalProperties: &OtherProperties{},
	}
	if field.Required && !field.variable.Nullable {
		s.refuseNull()
	}
	return s
}
