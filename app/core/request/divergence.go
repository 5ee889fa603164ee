package request

import (
	"fmt"
	"strings"
	"time"
)

// Divergence is how the changes of a final plan differ from the approved ones. It names attributes, and holds no values.
type Divergence struct {
	// Names are those that the requester may read, such as `input.created of terraform_data.x`. More counts the rest.
	Names []string `json:"names,omitempty"`
	More  int      `json:"more,omitempty"`
	// Unprompted digests each name that differs although the values and the code are the same.
	Unprompted []string `json:"unprompted,omitempty"`
	// Recurring is true if one of those differed at the last return too. Names then has only such ones.
	Recurring bool `json:"recurring,omitempty"`
}

func (d *Divergence) String() string {
	text := strings.Join(d.Names, "; ")
	switch {
	case d.More == 0:
		return text
	case text == "":
		return "other infrastructure that is managed together with this resource"
	}
	return fmt.Sprintf("%s; and %d more", text, d.More)
}

// returnPlan tells why the final plan is not the approved one. d is nil where no attribute can be named. A request whose
// plans keep differing is held, because one more approval would not land it either.
func (r Work) returnPlan(approved, final Seal, d *Divergence, now time.Time) {
	if d != nil && d.Recurring {
		r.HoldFor(Hold{Cause: HoldSetup, At: now, Message: "The plan is different every time, so an approved plan can never be applied. " +
			"Three plans in a row have differed in " + d.String() + ", although the values and the code were the same. " +
			"For the platform team: the usual causes are the time of the plan, the path of the work directory, " +
			"and a data source that changes with each read. Use a stable value, or one that is known only after the apply, " +
			"such as timestamp() with ignore_changes."})
		return
	}
	note := "What differs: " + approved.Differences(final) + "."
	if d != nil {
		note += " In the plan: " + d.String() + "."
	}
	r.note(Act{At: now}, EventOutdated, "found that the plan has changed since it was approved, and sent the request back to review", note)
}
