package views

import (
	"github.com/sutler-portal/sutler/views/apiviews"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
)

type Frame = page.Frame
type Reference = apiviews.Reference
type APIRoute = apiviews.Route
type APIObject = apiviews.Object
type APIField = apiviews.Field
type APIType = apiviews.Type

const ReferencePath = paths.APIReference

var RequestPath = paths.Request
var TrialPath = paths.ManualMR
