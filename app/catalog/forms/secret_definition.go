package forms

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
)

// SecretOutputs names the sensitive outputs that the resource's team may reveal.
func (d *Definition) SecretOutputs() []string { return d.file.SecretOutputs }

// RotationVariable names the variable that a rotation counts up, or is "" if the kind has no rotation.
func (d *Definition) RotationVariable() string { return d.file.RotateWith }

// UsesSecrets reports whether it has a secret field, a secret output or a rotation.
func (d *Definition) UsesSecrets() bool {
	hasField := slices.ContainsFunc(d.file.Fields, func(block fieldBlock) bool { return block.Secret })
	return hasField || len(d.file.SecretOutputs) > 0 || d.file.RotateWith != ""
}

// takesSecret reports whether the requester gives that variable as a secret.
func (ff *formFile) takesSecret(name string) bool {
	return slices.ContainsFunc(ff.Fields, func(block fieldBlock) bool { return block.Secret && block.Name == name })
}

func (ff *formFile) validateSecrets(m *tfmodule.Module) error {
	for _, block := range ff.Fields {
		if !block.Secret {
			continue
		}
		if err := ff.validateSecretField(m, block); err != nil {
			return fmt.Errorf("field %q is a secret, so %w", block.Name, err)
		}
	}
	for i, name := range ff.SecretOutputs {
		switch {
		case !mayHaveOutput(m, name):
			return fmt.Errorf("secret_outputs names %q, and the module has no such output", name)
		case !m.SensitiveOutputs[name]:
			return fmt.Errorf("secret_outputs names %q, so that output needs sensitive = true", name)
		case slices.Contains(ff.HiddenOutputs, name):
			return fmt.Errorf("the output %q is in both secret_outputs and hidden_outputs; remove it from one of them", name)
		case slices.Contains(ff.SecretOutputs[:i], name):
			return fmt.Errorf("secret_outputs names %q twice", name)
		}
	}
	return ff.validateRotation(m)
}

func (ff *formFile) validateSecretField(m *tfmodule.Module, block fieldBlock) error {
	v := m.Variable(block.Name)
	switch {
	case v == nil || isIdentity(block.Name) || block.Name == TargetVariable:
		return errors.New("it has to be a whole variable that the requester sets")
	case !v.Secret:
		return errors.New("its variable needs sensitive = true")
	case !v.TakesTextAsIs():
		return errors.New("its variable needs type = string")
	case v.SetByOwnVarFile():
		return errors.New("no var file in the module's folder may set it")
	case slices.Contains(ff.Platform, block.Name):
		return errors.New("it cannot be listed under platform")
	case block.Choices != nil || block.Tidy != nil || block.When != nil || block.Fixed || block.Limits != nil:
		return errors.New("it cannot have choice, tidy, when, fixed or limit")
	}
	return nil
}

func (ff *formFile) validateRotation(m *tfmodule.Module) error {
	if ff.RotateWith == "" {
		return nil
	}
	v := m.Variable(ff.RotateWith)
	switch {
	case v == nil:
		return fmt.Errorf("rotate_with names %q, and the module has no such variable", ff.RotateWith)
	case v.Type != cty.Number || v.Secret || v.Required():
		return fmt.Errorf("rotate_with names %q, which has to be a number with a default, and not sensitive", v.Name)
	case len(ff.SecretOutputs) == 0:
		return errors.New("rotate_with needs secret_outputs, which lists what a rotation replaces")
	case ff.describes(v.Name) || slices.Contains(ff.Platform, v.Name):
		return fmt.Errorf("rotate_with names %q, which Sutler sets, so it cannot have a field block or be listed under platform", v.Name)
	}
	return nil
}
