package api

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/admin"
)

// FreezeWish asks for applies to be frozen.
type FreezeWish struct {
	Covers string `json:"covers" doc:"An environment, or a resource as ENV/TEAM/KIND/NAME. A resource stands for its whole root module."`
	Reason string `json:"reason" doc:"Every team whose request has to wait sees this reason."`
	Until  string `json:"until" doc:"An RFC 3339 time, or a length of time such as 4h or 3d."`
}

// Freeze keeps applies from starting.
type Freeze struct {
	ID     string    `json:"id"`
	Covers string    `json:"covers" doc:"The environment or the root module that is frozen."`
	Reason string    `json:"reason"`
	Until  time.Time `json:"until"`
	By     string    `json:"by"`
}

// Lane is a request's place on its root.
type Lane struct {
	Root    string  `json:"root"`
	Place   string  `json:"place" enum:"holds,needs_repair,waits" doc:"Its place in the apply queue. holds means that it is its turn. needs_repair means that it is unfinished and blocks the queue."`
	Request Request `json:"request"`
}

// Lock is a lock of the built-in state backend.
type Lock struct {
	Root    string    `json:"root"`
	Request string    `json:"request"`
	Since   time.Time `json:"since"`
	Live    bool      `json:"live" doc:"False if the apply that took the lock has ended. The lock then stays until an admin unlocks it."`
}

// Operations is what holds applies up.
type Operations struct {
	Freezes []Freeze `json:"freezes"`
	Lanes   []Lane   `json:"lanes" doc:"The requests in the apply queue of each root module."`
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
	Latest  int64  `json:"latest" doc:"The newest version that you have seen. If there is a newer one, the answer is 409."`
	Confirm string `json:"confirm" doc:"Repeat the resource's name here."`
	Reason  string `json:"reason"`
}

type statesInput struct {
	ResourcePath
	Before int64 `query:"before" minimum:"0" doc:"List only the versions that are older than this one."`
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
	route(s, get("get-operations", "/operations", "List the freezes, the apply queues and the state locks"), s.operations)
	freeze := post("freeze", "/freezes", "Stop applies in an environment or a root module for a while")
	route(s, withStatus(http.StatusCreated, freeze), s.freeze)
	route(s, post("lift", "/freezes/{freeze}/lift", "End a freeze early"), s.liftFreeze)
	route(s, get("list-states", resourcePath+"/state", "List the versions of a resource's Terraform state, newest first"), s.states)

	download := get("get-state", resourcePath+"/state/{version}", "Download a version of a Terraform state, which has unencrypted secrets")
	download.Responses = map[string]*huma.Response{"200": {
		Description: "The state file.",
		Content:     map[string]*huma.MediaType{"application/json": {Schema: &huma.Schema{Type: huma.TypeObject}}},
	}}
	route(s, download, s.downloadState)
	route(s, post("restore-state", resourcePath+"/state/restore", "Restore an earlier version of a Terraform state"), s.restoreState)
}

func (s *server) freeze(ctx context.Context, a access.Actor, in *withBody[FreezeWish]) (*withBody[Freeze], error) {
	f, err := s.portal.Admin.Freeze(ctx, a, admin.FreezeForm(in.Body))
	if err != nil {
		return nil, err
	}
	return &withBody[Freeze]{freezeOf(f)}, nil
}

func (s *server) liftFreeze(ctx context.Context, a access.Actor, in *freezeInput) (*struct{}, error) {
	return nil, s.portal.Admin.LiftFreeze(ctx, a, in.ID)
}

func (s *server) downloadState(ctx context.Context, a access.Actor, in *versionInput) (*fileOutput, error) {
	file, err := s.portal.Admin.DownloadState(ctx, a, request.ResourceID(in.ResourcePath), in.Version)
	if err != nil {
		return nil, err
	}
	var state bytes.Buffer
	if err := file.Write(&state); err != nil {
		return nil, fmt.Errorf("write the state: %w", err)
	}
	return &fileOutput{ContentType: file.ContentType, Body: state.Bytes()}, nil
}

func (s *server) restoreState(ctx context.Context, a access.Actor, in *restoreInput) (*struct{}, error) {
	return nil, s.portal.Admin.RestoreState(ctx, a, request.ResourceID(in.ResourcePath), admin.RestoreForm(in.Body))
}

func (s *server) operations(ctx context.Context, a access.Actor, _ *struct{}) (*withBody[Operations], error) {
	o, err := s.portal.Admin.Operations(ctx, a)
	if err != nil {
		return nil, err
	}
	out := Operations{Freezes: []Freeze{}, Lanes: []Lane{}, Locks: []Lock{}}
	for _, f := range o.Freezes {
		out.Freezes = append(out.Freezes, freezeOf(f))
	}
	for _, r := range o.Lanes {
		out.Lanes = append(out.Lanes, Lane{Root: string(r.Root), Place: string(r.LanePlace()), Request: s.requestOf(a, r)})
	}
	for _, l := range o.Locks {
		out.Locks = append(out.Locks, Lock{Root: string(l.Root), Request: string(l.Request), Since: l.Since, Live: l.Live})
	}
	return &withBody[Operations]{out}, nil
}

func (s *server) states(ctx context.Context, a access.Actor, in *statesInput) (*pageOutput[StateVersion], error) {
	list, err := s.portal.Admin.States(ctx, a, request.ResourceID(in.ResourcePath), in.Before)
	if err != nil {
		return nil, err
	}
	out := &pageOutput[StateVersion]{Body: []StateVersion{}}
	for _, v := range list.Versions {
		out.Body = append(out.Body, StateVersion{Version: v.Version, SavedAt: v.Saved, Request: string(v.Request), RestoredFrom: v.RestoredFrom})
	}
	if list.Next != 0 {
		out.Link = s.nextLink("/resources/"+list.Resource.ID.String()+"/state", Filter{}, "before", strconv.FormatInt(list.Next, 10))
	}
	return out, nil
}
