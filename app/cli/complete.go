package cli

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/posener/complete"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Completion is `sutler completion`.
type Completion struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of bash, zsh and fish."`
}

// Each has the shell ask the program itself, which finds the line in COMP_LINE. None adds a space
// after a word that ends in / or =, since more has to follow.
var completionScripts = map[string]string{
	"bash": `_sutler() {
  local IFS=$'\n'
  COMPREPLY=($(COMP_LINE=${COMP_LINE:0:COMP_POINT} COMP_POINT= "$1"))
  if [[ ${COMPREPLY[0]} == *[/=] ]]; then compopt -o nospace; fi
}
complete -F _sutler sutler
`,
	"zsh": `_sutler() {
  local -a found=(${(f)"$(COMP_LINE="${(j: :)words[1,CURRENT]}" ${words[1]})"})
  compset -P '*='
  compadd -S '' -- ${(M)found:#*[/=]}
  compadd -- ${found:#*[/=]}
}
compdef _sutler sutler
`,
	"fish": `complete -c sutler -f -a '(COMP_LINE=(commandline -cp) sutler)'
`,
}

// Run prints what to load into the shell.
func (cmd Completion) Run(t Terminal) error {
	_, err := io.WriteString(t.Out, completionScripts[cmd.Shell])
	return err
}

// Predictors complete the commands' arguments, by the names in their tags. Those that ask the portal
// offer nothing if it does not answer at once.
func Predictors(ctx context.Context, conn Connection, t Terminal) map[string]complete.Predictor {
	phases := []string{"open"}
	for _, phase := range request.Phases {
		phases = append(phases, string(phase))
	}
	var actions []string
	for _, action := range request.Actions {
		actions = append(actions, string(action))
	}
	requests := suggest(ctx, conn, t, "/requests?phase=open", one(func(r api.Request) string { return r.ID }))
	resources := suggest(ctx, conn, t, "/resources", one(func(r api.Listed) string { return r.ID }))
	places := suggest(ctx, conn, t, "/catalog", one(place))
	return map[string]complete.Predictor{
		"file":     complete.PredictFiles("*.json"),
		"phase":    complete.PredictSet(phases...),
		"format":   complete.PredictSet("json", "env", "md"),
		"action":   complete.PredictSet(actions...),
		"request":  requests,
		"resource": resources,
		"place":    complete.PredictOr(resources, places),
		"field":    suggest(ctx, conn, t, "/catalog", fieldNames),

		"audit-format": complete.PredictSet("jsonl", "csv"),
		"kind":         suggest(ctx, conn, t, "/catalog", one(func(o api.Offering) string { return o.Kind })),
		"target":       suggest(ctx, conn, t, "/catalog", func(_ complete.Args, o api.Offering) []string { return targetNames(o) }),
		"environment":  suggest(ctx, conn, t, "/catalog", one(func(o api.Offering) string { return o.Environment })),
		"token":        suggest(ctx, conn, t, "/tokens", one(func(token api.Token) string { return token.ID })),
		"person":       suggest(ctx, conn, t, "/people", one(func(p api.Person) string { return p.ID })),
		"freeze":       suggestFreezes(ctx, conn, t),

		"service-account":     suggest(ctx, conn, t, "/service-accounts", one(serviceAddress)),
		"notification-target": suggest(ctx, conn, t, "/notification-targets", one(func(n api.NotificationTarget) string { return n.Name })),
	}
}

// one offers a single word for each item, whatever is on the line.
func one[T any](word func(T) string) func(complete.Args, T) []string {
	return func(_ complete.Args, item T) []string { return []string{word(item)} }
}

// completionWait is how long a prompt waits for the portal.
const completionWait = 2 * time.Second

func suggestFreezes(ctx context.Context, conn Connection, t Terminal) complete.Predictor {
	return complete.PredictFunc(func(complete.Args) (ids []string) {
		ctx, cancel := context.WithTimeout(ctx, completionWait)
		defer cancel()
		operations, _ := ask[api.Operations](ctx, t, conn, call{path: "/operations"}) // A prompt is no place for an error.
		for _, freeze := range operations.Freezes {
			ids = append(ids, freeze.ID)
		}
		return ids
	})
}

// fieldNames offers an offering's fields as FIELD=, if the line names that offering and is not in the middle of a value.
func fieldNames(args complete.Args, o api.Offering) (words []string) {
	inValue := slices.ContainsFunc(o.Fields, func(f api.Field) bool { return f.Name == args.LastCompleted })
	named := slices.ContainsFunc(args.Completed, func(word string) bool { return strings.HasPrefix(word, place(o)) })
	if inValue || !named {
		return nil
	}
	for _, field := range o.Fields {
		words = append(words, field.Name+"=")
	}
	return words
}

// place is the start of the ID of each of the offering's resources.
func place(o api.Offering) string { return o.Environment + "/" + o.Team + "/" + o.Kind + "/" }

// suggest completes from the items of a list in the API.
func suggest[T any](
	ctx context.Context, conn Connection, t Terminal, path string, words func(complete.Args, T) []string,
) complete.Predictor {
	return complete.PredictFunc(func(args complete.Args) (all []string) {
		ctx, cancel := context.WithTimeout(ctx, completionWait)
		defer cancel()
		c, err := conn.open(t)
		if err != nil {
			return nil
		}
		items, _ := fetchAll[T](ctx, c, path, 500) // A prompt is no place for an error.
		for _, item := range items {
			all = append(all, words(args, item)...)
		}
		slices.Sort(all)
		return slices.Compact(all)
	})
}
