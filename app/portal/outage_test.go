package portal_test

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"testing"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/internal/portaltest"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// An empty list or a 404 would tell people, and their scripts, that what they have is gone.
func TestNoServicePassesAnOutageOffAsAnAnswer(t *testing.T) {
	g := portaltest.New(t, "")
	everyRole := g.Actor(g.SignIn("someone", portaltest.In("ml-alpha", "platform", "platform-admins")))
	if err := g.Store.Close(); err != nil {
		t.Fatal(err)
	}
	known := map[reflect.Type]any{
		reflect.TypeFor[context.Context]():    t.Context(),
		reflect.TypeFor[access.Actor]():       everyRole,
		reflect.TypeFor[request.ID]():         request.ID("req-4kq7xw2mzt"),
		reflect.TypeFor[request.BatchID]():    request.BatchID("bun-4kq7xw2mzt"),
		reflect.TypeFor[[]request.ID]():       []request.ID{"req-4kq7xw2mzt"},
		reflect.TypeFor[request.ResourceID](): request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: "one"},
		reflect.TypeFor[listing.Search]():     listing.Search{Team: "alpha"},
		reflect.TypeFor[string]():             "alpha",

		reflect.TypeFor[identity.ServiceAccountAddress](): identity.ServiceAccountAddress{Team: "alpha", Name: "ci"},
	}
	leftOut := []string{
		"NewAmendment", "RecordRefusal", // They have no error of their own.
		"Spending", "Recover", "Unclaimed", // Without prices and shared maps, they need no database.
		"OverdrawnPools", "OverdrawnBy", // Nor do these without capacities.
		"MergeRequest", "Resend", "TestTarget", // The rig has no forge and no targets.
	}

	services := []any{g.Identity, g.Bundles, g.Requests, g.Resources, g.Dashboard, g.Notices, g.Ownership, g.ManualMRs, g.Admin}
	for _, service := range services {
		for method, call := range reflect.ValueOf(service).Methods() {
			signature := call.Type()
			takesActor := signature.NumIn() >= 2 && signature.In(1) == reflect.TypeFor[access.Actor]()
			if !takesActor || slices.Contains(leftOut, method.Name) {
				continue
			}
			var arguments []reflect.Value
			for parameter := range signature.Ins() {
				argument := reflect.Zero(parameter)
				if value, found := known[parameter]; found {
					argument = reflect.ValueOf(value)
				}
				arguments = append(arguments, argument)
			}
			if signature.IsVariadic() {
				arguments = arguments[:len(arguments)-1]
			}
			results := call.Call(arguments)
			// A method may also refuse a blank argument before it gets to the database.
			err, _ := results[len(results)-1].Interface().(error)
			if err == nil || fault.From(err).Status() == http.StatusNotFound {
				t.Errorf("%T.%s: got %v, want a failure", service, method.Name, err)
			}
		}
	}
}
