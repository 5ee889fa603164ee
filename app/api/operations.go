package api

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal"
)

// FreezeWish asks for applies to be frozen.
type FreezeWish struct {
	Covers string `json:"covers" doc:"An environment; or ENV/TEAM/KIND/NAME, for that resource's root."`
	Reason string `json:"reason" doc:"Every team whose request waits reads it."`
	Until  string `json:"until" doc:"An RFC 3339 time, or a length of time such as 4h or 3d."`
}

// Freeze keeps applies from starting.
type Freeze struct {
	ID     string    `json:"id"`
	Covers string    `json:"covers" doc:"An environment or a root."`
	Reason string    `json:"reason"`
	Until  time.Time `json:"until"`
	By     string    `json:"by"`
}

// Lane is a request's place on its root.
type Lane struct {
	Root    string  `json:"root"`
	Place   string  `json:"place" enum:"holds,needs_repair,waits"`
	Request Request `json:"request"`
}

// Lock is a lock of the built-in state backend.
type Lock struct {
	Root    string    `json:"root"`
	Request string    `json:"request"`
	Since   time.Time `json:"since"`
	Live    bool      `json:"live" doc:"False once its apply has ended, so that only sutler state unlock releases it."`
}

// Operations is what holds applies up.
type Operations struct {
	Freezes []Freeze `json:"freezes"`
	Lanes   []Lane   `json:"lanes"`
	Locks   []Lock   `json:"locks"`
}

// StateVersion is one save of a state in the built-in backend.
type StateVersion struct {
	Version      int64     `json:"version"`
	SavedAt      time.Time `json:"saved_at"`
	Request      string    `json:"request,omitempty"`
	RestoredFrom int64     `json:"restored_from,omitempty"`
}

// Restoring makes a copy of an earlier version the one in use.
type Restoring struct {
	Version int64  `json:"version"`
	Latest  int64  `json:"latest" doc:"The version in use, as you last saw it."`
	Confirm string `json:"confirm" doc:"The resource's name."`
	Reason  string `json:"reason"`
}

type statesInput struct {
	ResourcePath
	Before int64 `query:"before" minimum:"0" doc:"Continue below this version."`
}

type versionInput struct {
	ResourcePath
	Version int64 `path:"version"`
}

type restoreInput struct {
	ResourcePath
	Body Restoring
}

type freezeInput struct {
	ID string `path:"freeze"`
}

func freezeOf(f store.Freeze) Freeze {
	return Freeze{ID: f.ID, Covers: f.Covers(), Reason: f.Reason, Until: f.Until, By: f.Made.By.Name}
}

func (s *server) operationRoutes() {
	route(s, get("get-operations", "/operations", "List the freezes, the lanes and the state locks"), s.operations)
	route(s, answering(http.StatusCreated, post("freeze", "/freezes", "Freeze the applies of an environment or a root")),
		func(ctx context.Context, a access.Actor, in *withBody[FreezeWish]) (*withBody[Freeze], error) {
			f, err := s.portal.Freeze(ctx, a, portal.FreezeWish(in.Body))
			return &withBody[Freeze]{freezeOf(f)}, err
		})
	route(s, post("lift", "/freezes/{freeze}/lift", "Lift a freeze"), func(ctx context.Context, a access.Actor, in *freezeInput) (*struct{}, error) {
		return nil, s.portal.Thaw(ctx, a, in.ID)
	})
	route(s, get("list-states", resourcePath+"/state", "List the versions of a resource's state, newest first"), s.states)
	download := get("get-state", resourcePath+"/state/{version}", "Download a version, which holds secrets in clear")
	download.Responses = map[string]*huma.Response{"200": {Description: "The state file.", Content: map[string]*huma.MediaType{"application/json": {Schema: &huma.Schema{Type: huma.TypeObject}}}}}
	route(s, download, func(ctx context.Context, a access.Actor, in *versionInput) (*fileOutput, error) {
		var state bytes.Buffer
		file, err := s.portal.DownloadState(ctx, a, request.ResourceID(in.ResourcePath), in.Version)
		if err == nil {
			err = file.Write(&state)
		}
		return &fileOutput{file.ContentType, state.Bytes()}, err
	})
	route(s, post("restore-state", resourcePath+"/state/restore", "Restore an earlier version"), func(ctx context.Context, a access.Actor, in *restoreInput) (*struct{}, error) {
		return nil, s.portal.RestoreState(ctx, a, request.ResourceID(in.ResourcePath), portal.Restoring(in.Body))
	})
}

func (s *server) operations(ctx context.Context, a access.Actor, _ *struct{}) (*withBody[Operations], error) {
	o, err := s.portal.Operations(ctx, a)
	out := Operations{Freezes: []Freeze{}, Lanes: []Lane{}, Locks: []Lock{}}
	for _, f := range o.Freezes {
		out.Freezes = append(out.Freezes, freezeOf(f))
	}
	for _, r := range o.Lanes {
		out.Lanes = append(out.Lanes, Lane{Root: string(r.Root), Place: string(r.Place()), Request: s.present(r)})
	}
	for _, l := range o.Locks {
		out.Locks = append(out.Locks, Lock{Root: string(l.Root), Request: string(l.Request), Since: l.Since, Live: l.Live})
	}
	return &withBody[Operations]{out}, err
}

func (s *server) states(ctx context.Context, a access.Actor, in *statesInput) (*linked[StateVersion], error) {
	list, err := s.portal.States(ctx, a, request.ResourceID(in.ResourcePath), in.Before)
	out := &linked[StateVersion]{Body: []StateVersion{}}
	for _, v := range list.Versions {
		out.Body = append(out.Body, StateVersion{Version: v.Version, SavedAt: v.Saved, Request: string(v.Request), RestoredFrom: v.RestoredFrom})
	}
	if list.Next != 0 {
		out.Link = s.nextLink("/resources/"+list.Resource.ID.String()+"/state", Filter{}, "before", strconv.FormatInt(list.Next, 10))
	}
	return out, err
}
