package cli

import (
	"cmp"
	"context"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Operations is `sutler operations`.
type Operations struct {
	Output     `embed:""`
	Connection `embed:""`
}

// Run prints what holds applies up.
func (cmd Operations) Run(ctx context.Context, t Terminal) error {
	o, err := ask[api.Operations](ctx, t, cmd.Connection, call{path: "/operations"})
	if err != nil {
		return err
	}
	return cmd.show(t, o, func(s *sheet) {
		freezeTable.section(s, "Freezes", o.Freezes)
		laneTable.section(s, "Apply queues", o.Lanes)
		lockTable.section(s, "State locks", o.Locks)
	})
}

var freezeTable = table[api.Freeze]{
	header: "ID,COVERS,UNTIL,BY,REASON",
	row: func(f api.Freeze) []string {
		return []string{f.ID, f.Covers, request.EndDate(f.Until), f.By, firstLine(f.Reason)}
	},
	empty: "Nothing is frozen.",
}

var laneWords = map[request.LanePlace]string{
	request.HoldsLane:    "has its turn",
	request.BlocksLane:   "is unfinished, and blocks the queue",
	request.WaitsForLane: "is waiting",
}

var laneTable = table[api.Lane]{
	header: "ROOT MODULE,REQUEST,PLACE",
	row: func(l api.Lane) []string {
		return []string{l.Root, l.Request.ID, cmp.Or(laneWords[request.LanePlace(l.Place)], l.Place)}
	},
	empty: "No request is in an apply queue.",
}

var lockTable = table[api.Lock]{
	header: "ROOT MODULE,REQUEST,SINCE,APPLY IS RUNNING",
	row: func(l api.Lock) []string {
		return []string{l.Root, l.Request, request.Moment(l.Since), yesOrNo(l.Live)}
	},
	empty: "No state is locked in Sutler's built-in backend.",
}

// Freeze is `sutler freeze`.
type Freeze struct {
	Start StartFreeze `cmd:"" help:"Stop new applies for a while. Running applies, plans and reviews go on."`
	List  ListFreezes `cmd:"" help:"List the freezes."`
	Lift  LiftFreeze  `cmd:"" help:"End a freeze early."`
}

// StartFreeze is `sutler freeze start`.
type StartFreeze struct {
	Covers string `arg:"" predictor:"environment" help:"An environment, or a resource as ENV/TEAM/KIND/NAME. A resource stands for its whole root module."`
	Until  string `required:"" placeholder:"END" help:"When the freeze ends: a date such as Friday or 2030-01-31, or a length of time such as 4h."`
	Reason string `short:"r" required:"" placeholder:"TEXT" help:"Why. Every team whose request has to wait sees this."`

	Output     `embed:""`
	Connection `embed:""`
}

// Run starts a freeze.
func (cmd StartFreeze) Run(ctx context.Context, t Terminal) error {
	wish := api.FreezeWish{Covers: cmd.Covers, Reason: cmd.Reason, Until: cmd.Until}
	f, err := ask[api.Freeze](ctx, t, cmd.Connection, call{path: "/freezes", body: wish})
	if err != nil {
		return err
	}
	return cmd.show(t, f, func(s *sheet) {
		s.line("No apply starts in " + f.Covers + " until " + request.EndDate(f.Until) + ".")
		s.line("To end the freeze early: sutler freeze lift " + f.ID)
	})
}

// ListFreezes is `sutler freeze list`.
type ListFreezes struct {
	Output     `embed:""`
	Connection `embed:""`
}

// Run lists the freezes.
func (cmd ListFreezes) Run(ctx context.Context, t Terminal) error {
	o, err := ask[api.Operations](ctx, t, cmd.Connection, call{path: "/operations"})
	if err != nil {
		return err
	}
	return freezeTable.print(t, cmd.Output, o.Freezes)
}

// LiftFreeze is `sutler freeze lift`.
type LiftFreeze struct {
	ID         string `arg:"" predictor:"freeze" help:"The freeze's ID from sutler freeze list."`
	Connection `embed:""`
}

// Run ends a freeze.
func (cmd LiftFreeze) Run(ctx context.Context, t Terminal) error {
	id := request.CleanName(cmd.ID)
	return cmd.perform(ctx, t, itemPath("/freezes", id)+"/lift", noBody, "Lifted "+id+".")
}
