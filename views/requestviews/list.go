package requestviews

import (
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

func phaseOptions() []ui.Option {
	list := []ui.Option{{Label: "All phases"}, {Value: requests.AnyOpenPhase, Label: "Open"}}
	for _, phase := range request.Phases {
		list = append(list, ui.Option{Value: string(phase), Label: widgets.PhaseStatus(phase).Label})
	}
	return list
}
