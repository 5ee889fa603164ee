package cli

import (
	"context"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
)

// EndAccess is `sutler end-access`.
type EndAccess struct {
	Target `embed:""`
	User   string `arg:"" help:"The address of the other team's resource. sutler status lists those that use yours."`
	Reason string `short:"r" required:"" placeholder:"TEXT" help:"Why the access ends. The other team and the reviewer read this."`
	Ticket string `placeholder:"TEXT" help:"A reference to a ticket in your issue tracker."`

	Following  `embed:""`
	Connection `embed:""`
}

// Run requests that the other team's resource stops using this one.
func (cmd EndAccess) Run(ctx context.Context, t Terminal) error {
	user, err := parseResource(cmd.User)
	if err != nil {
		return err
	}
	c, path, err := cmd.openAt(t, cmd.Target)
	if err != nil {
		return err
	}
	end := api.AccessEnd{User: user.String(), Reason: cmd.Reason, Ticket: cmd.Ticket}
	r, err := fetch[api.Request](ctx, c, call{path: path + "/end-access", body: end})
	if err != nil {
		return err
	}
	return cmd.report(ctx, c, t, r)
}

// references adds what a resource uses, and what uses it.
func (s *sheet) references(id string, links []api.Link) {
	for _, link := range links {
		label, text := "  Uses", link.Resource+": its output "+link.Output+", as "+link.Field
		if link.User != id {
			label, text = "  Used by", link.User+": the output "+link.Output+", as "+link.Field
		}
		switch {
		case link.Request != "":
			text += " (requested in " + link.Request + ")"
		case link.OutOfSync:
			text += " (still has the old value)"
		}
		s.line(label, text)
	}
}

// referenceField describes a field that takes another resource.
func (s *sheet) referenceField(field api.Field) {
	need := "optional"
	if field.Required {
		need = "required"
	}
	s.line("  "+field.Name, "the name or the address of a resource of the kind "+field.RefersTo+"; "+need)
	s.line("", strings.TrimSuffix(field.Label+": "+field.Help, ": "))
}
