package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/big"

	"github.com/zclconf/go-cty/cty"
)

// ErrVariable means that the engine would refuse to apply the saved plan, because of what one variable gets or lacks.
var ErrVariable = errors.New("the apply would fail")

// Variable is one that the root module declares.
type Variable struct {
	Name      string `json:"name"`
	Required  bool   `json:"required"`
	Ephemeral bool   `json:"ephemeral"`
	// InFiles is true if a var file sets it, and Null if that value is null. A var file wins over the environment.
	InFiles bool `json:"in_files"`
	Null    bool `json:"null"`
}

// variables is what a work directory remembers of its root's variables, since a later command may come from another process.
type variables struct {
	// Flags name the var files.
	Flags    []string   `json:"flags"`
	Declared []Variable `json:"declared"`
	// Planned holds the TF_VAR_* settings that the saved plan was made with. That of an ephemeral variable is kept without its value.
	Planned Env `json:"planned"`
}

// varFilesSince gives, by engine and command, the minor version of 1.x from which the command takes -var-file. Those that take it
// may need it: for a module's source, a backend, a key of the state's encryption, or an ephemeral variable.
var varFilesSince = map[string]map[string]int{
	"OpenTofu":  {"init": 0, "plan": 0, "show": 8, "state": 8, "force-unlock": 8, "apply": 11},
	"Terraform": {"init": 0, "plan": 0, "show": 15, "state": 15, "apply": 10},
}

func (r *Runner) takesVarFiles(command string) bool {
	since, ever := varFilesSince[r.product][command]
	return ever && !r.olderThan(since)
}

// olderThan reports whether the engine is from before version 1.minor.
func (r *Runner) olderThan(minor int) bool {
	var hasMajor, hasMinor int
	if _, err := fmt.Sscanf(r.version, "v%d.%d", &hasMajor, &hasMinor); err != nil {
		return false
	}
	return hasMajor < 1 || hasMajor == 1 && hasMinor < minor
}

// varFlags returns the -var-file flags for one of the engine's commands, or none if it does not take them.
func (w *Workspace) varFlags(command string) ([]string, error) {
	if !w.runner.takesVarFiles(command) {
		return nil, nil
	}
	vars, err := w.readVariables()
	return vars.Flags, err
}

// readVariables returns the zero value for a directory that has no such record.
func (w *Workspace) readVariables() (variables, error) {
	var vars variables
	text, err := w.readRecord(variablesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return vars, nil
	}
	if err != nil {
		return vars, fmt.Errorf("read the root's variables: %w", err)
	}
	if err := json.Unmarshal(text, &vars); err != nil {
		return vars, fmt.Errorf("read the root's variables: %w", err)
	}
	return vars, nil
}

func (w *Workspace) writeVariables(vars variables) error {
	text, err := json.Marshal(vars)
	if err != nil {
		return fmt.Errorf("record the root's variables: %w", err)
	}
	return w.writeRecord(variablesFile, text)
}

// notePlanned records what the environment gave the saved plan.
func (w *Workspace) notePlanned(env Env) error {
	vars, err := w.readVariables()
	if err != nil {
		return err
	}
	vars.Planned = Env{}
	for _, v := range vars.Declared {
		value, set := env[v.setting()]
		if v.Ephemeral {
			value = ""
		}
		if set {
			vars.Planned[v.setting()] = value
		}
	}
	return w.writeVariables(vars)
}

func (v Variable) setting() string { return "TF_VAR_" + v.Name }

// ApplyEnv returns the environment in which to apply the saved plan. A variable that is not ephemeral keeps the value that it was
// planned with, since OpenTofu refuses any other. The error is ErrVariable if the engine would refuse an ephemeral one.
func (w *Workspace) ApplyEnv(env Env) (Env, error) {
	vars, err := w.readVariables()
	if err != nil {
		return nil, err
	}
	if vars.Planned == nil { // There is no saved plan: the apply only takes objects out of the state.
		return env, nil
	}
	applied := Env{}
	maps.Copy(applied, env)
	for _, v := range vars.Declared {
		value, atPlan := vars.Planned[v.setting()]
		_, atApply := env[v.setting()]
		if v.Ephemeral {
			if err := w.runner.checkEphemeral(v, atPlan, atApply); err != nil {
				return nil, err
			}
		} else if atPlan {
			applied[v.setting()] = value
		}
	}
	return applied, nil
}

// checkEphemeral knows that Terraform wants an ephemeral variable at the apply if and only if the plan had a value for it.
// OpenTofu only wants those that have no default.
func (r *Runner) checkEphemeral(v Variable, atPlan, atApply bool) error {
	strict := r.product == "Terraform"
	switch {
	case v.InFiles && v.Null && strict:
		return fmt.Errorf("%w: a var file sets the ephemeral variable %s to null, which Terraform refuses at the apply; remove that line",
			ErrVariable, v.Name)
	case v.InFiles:
		return nil
	case !atApply && (v.Required || atPlan && strict):
		return fmt.Errorf("%w: the ephemeral variable %s is needed again at the apply; add %s to the server's credentials for that phase",
			ErrVariable, v.Name, v.setting())
	case atApply && !atPlan && strict:
		return fmt.Errorf("%w: Terraform takes the ephemeral variable %s only if the plan had it too; add %s to the server's plan credentials",
			ErrVariable, v.Name, v.setting())
	}
	return nil
}

// SurvivesSavedPlan is false for a value with a number that both engines shorten when they save a plan, and then refuse at the apply
// for differing from its var file. That is a fraction which a float64 holds exactly, but writes with fewer digits.
func SurvivesSavedPlan(value cty.Value) bool {
	for _, part := range cty.DeepValues(value) {
		if part.IsNull() || part.Type() != cty.Number {
			continue
		}
		number := part.AsBigFloat()
		saved, accuracy := number.Float64()
		if accuracy == big.Exact && !number.IsInt() && !part.RawEquals(cty.NumberFloatVal(saved)) {
			return false
		}
	}
	return true
}
