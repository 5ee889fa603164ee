package requests

import (
	"context"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/teamsecrets"
)

// RotationReason is the reason of a rotation for which the requester gives none.
const RotationReason = "Replace the generated secrets with new ones."

// checkKeptSecret refuses a secret that is meant for an ordinary field. It comes before the answers are read, since a preview or a
// problem would quote that one.
func checkKeptSecret(form *catalog.Form, names []string) error {
	secret := form.SecretFields()
	for _, name := range names {
		if !slices.ContainsFunc(secret, func(field forms.Field) bool { return field.Name == name }) {
			return fault.Invalid(fault.Problem{
				Field: fmt.Sprintf("%.80s", name), InValues: true,
				Message: "This is not a secret field. The value of any other field is written to git, and is shown to reviewers.",
			})
		}
	}
	return nil
}

// addSecrets encrypts the secrets among the answers, and has the draft name them. A field without an answer keeps its secret.
func (vr validator) addSecrets(ctx context.Context, sub Submission, v *Validation) error {
	traits := v.Draft.Action.Traits()
	before := v.base.Notes(request.SecretNote)
	v.Form.StoredSecrets = before
	fields := v.Form.SecretFields()
	takesNoAnswers := traits.Ends || traits.Moves || sub.Action.Traits().AppliesGit
	if takesNoAnswers || len(fields)+len(before) == 0 {
		return nil
	}
	stored, err := vr.store.FieldSecrets(ctx, v.Draft.Root)
	if err != nil {
		return err
	}
	vault := teamsecrets.Vault{Store: vr.store, Keys: vr.keys}
	after := map[string]string{}
	for _, field := range fields {
		text, answered := v.verdict.Secrets[field.Name]
		id, named := before[field.Name]
		isStored := slices.ContainsFunc(stored, func(s store.FieldSecret) bool { return s.ID == id && s.Field == field.Name })
		switch {
		case text != "":
			secret := vault.Seal(v.Draft.Root, field.Name, text)
			v.secrets, after[field.Name] = append(v.secrets, secret), secret.ID
		case !answered && isStored:
			after[field.Name] = id
		case !answered && named:
			v.complainOfSecret(field, "Sutler does not have the secret that the configuration names. Enter it again.")
		case field.Required:
			v.complainOfSecret(field, "Fill this in.")
		}
	}
	v.verdict.Secrets = nil
	v.Draft.Edit.After = v.Draft.Edit.After.WithNotes(request.SecretNote, after)
	return nil
}

func (v *Validation) complainOfSecret(field forms.Field, message string) {
	if !slices.ContainsFunc(v.Problems, func(p fault.Problem) bool { return p.InValues && p.Field == field.Name }) {
		v.Problems = append(v.Problems, fault.Problem{Field: field.Name, InValues: true, Message: message})
	}
}

// keepSecrets stores the secrets that the draft names. It comes before the draft is stored, so that no worker misses one.
func (s *Service) keepSecrets(ctx context.Context, v *Validation) error {
	if len(v.secrets) == 0 {
		return nil
	}
	return s.store.SaveFieldSecrets(ctx, v.Draft.Root, v.secrets)
}

// addRotation changes the draft so that the module makes its secret outputs anew, if that is asked for.
func (v *Validation) addRotation(sub Submission) error {
	if !sub.Rotate {
		return nil
	}
	if !v.Form.Rotate(v.verdict.Values) {
		return fault.Conflict("The secrets of this type of resource cannot be rotated. The platform team can add rotate_with to its form.hcl.")
	}
	var err error
	v.Draft.Edit.After, err = v.Form.Render(v.Draft.Edit.After, v.verdict.Values)
	return err
}
